// Seeded changes to training pictures.
#pragma once

#include <functional>
#include <opencv2/core/mat.hpp>

#include "core/random.h"

namespace arsl {

// Each is the largest change either way; 0 turns it off.
struct AugmentOptions {
  double shift = 0;       // share of the side
  double rotation = 0;    // degrees
  double zoom = 0;        // share of the size
  double shear = 0;       // degrees
  double stretch = 0;     // share by which width and height grow apart
  double brightness = 0;  // share of the level
  double contrast = 0;    // share of the spread
  double gamma = 0;       // natural logarithm of the exponent
  double colour = 0;      // share of the saturation, and a quarter of that of each channel's level
  double blur = 0;        // deviation, as a share of the side
  double mirror = 0;      // the chance of a left-right flip
  double background = 0;  // the chance of a drawn background behind the hand

  bool operator==(const AugmentOptions&) const = default;
  bool any() const { return *this != AugmentOptions{}; }
};

// Changes the picture's own pixels, keeping its size and memory. `hand` gives the mask of the
// hand, or an empty one if there is none; it is called only when the background is to be replaced.
void augment(cv::Mat& picture, const AugmentOptions& options, Random random,
             const std::function<cv::Mat()>& hand = {});

// The change of place that `augment` makes, about the centre of a picture of this size.
cv::Matx23d draw_warp(cv::Size size, const AugmentOptions& options, Random& random);

// Patches of colour, from one wash to fine clutter, with hard or soft edges.
cv::Mat draw_background(cv::Size size, Random& random);

}  // namespace arsl
