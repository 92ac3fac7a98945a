// Boxes in pixels, and resizing at the pace of a video.
#pragma once

#include <opencv2/core/mat.hpp>

#include "core/box.h"

namespace arsl {

cv::Rect pixels_in(const Box& box, cv::Size size);
Box shares_of(cv::Rect2f pixels, cv::Size size);

// As in imaging/resize.h, but by halving and then interpolating, which is several times as fast and nearly as
// smooth.
cv::Mat resized_quickly(cv::Mat picture, cv::Size size);
cv::Mat at_most_quickly(const cv::Mat& picture, int side);

}  // namespace arsl
