// What a mask of skin says about itself: where its hand is, and whether it is one.
#pragma once

#include <opencv2/core/mat.hpp>

namespace arsl {

// find_hand with the default settings.
cv::Mat find_usual_hand(const cv::Mat& picture);

// The mask without its forearm.
cv::Mat without_arm(const cv::Mat& mask);

// From 0 to 1: how much the largest piece of a mask, and the RGB picture under it, look like a hand rather
// than a wall, a board or a ball. Colour plays no part.
float hand_likeness(const cv::Mat& picture, const cv::Mat& mask);

// Whether a picture shows anything but a smooth surface and noise.
bool shows_something(const cv::Mat& picture);

// Whether it also has a figure that stands apart from its background, as a picture of one sign has.
bool holds_figure(const cv::Mat& picture);

}  // namespace arsl
