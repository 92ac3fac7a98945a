// Resizing that neither aliases nor squashes.
#pragma once

#include <opencv2/core/mat.hpp>

namespace arsl {

// Averages over areas when it shrinks and is bilinear when it enlarges. At the same size, shares the pixels.
cv::Mat resized(const cv::Mat& picture, cv::Size size);

// The size with the same proportions whose longer side is `side`.
cv::Size with_longer_side(cv::Size size, int side);

// Shrunk, if need be, so that neither side is longer than `side`.
cv::Mat at_most(const cv::Mat& picture, int side);

// The whole picture in the middle of a black square, in memory of its own.
cv::Mat fit_in_square(const cv::Mat& picture, int side);

// A mask at another size, with a smooth outline.
cv::Mat resized_mask(const cv::Mat& mask, cv::Size size);

}  // namespace arsl
