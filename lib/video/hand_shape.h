// The outline of a hand, its wrist, and whether a picture has one at all.
#pragma once

#include <opencv2/core/mat.hpp>

namespace arsl {

using Contour = std::vector<cv::Point>;

bool on_frame(cv::Point point, cv::Size size);

// Every pixel on the outside of the mask's largest piece; none if it has no piece.
Contour largest_outline(const cv::Mat& mask);

// The rectangle around a mask's pixels with a rim of background, as far as the frame goes.
cv::Rect surroundings(const cv::Mat& mask);

// find_hand with the default settings.
cv::Mat find_usual_hand(const cv::Mat& picture);

// The mask without its forearm.
cv::Mat without_arm(const cv::Mat& mask);

// Whether a picture shows anything but a smooth surface and noise.
bool shows_something(const cv::Mat& picture);

// Whether a picture shows a figure against a plain background.
bool stands_out(const cv::Mat& picture);

}  // namespace arsl
