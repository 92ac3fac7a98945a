// Seeded changes to training pictures.
#pragma once

#include <opencv2/core/mat.hpp>

#include "core/random.h"

namespace arsl {

// Each is the largest change either way; 0 turns it off.
struct AugmentOptions {
  double shift = 0;       // share of the side
  double rotation = 0;    // degrees
  double zoom = 0;        // share of the size
  double shear = 0;       // degrees
  double brightness = 0;  // share of the level
  double contrast = 0;    // share of the spread
  double gamma = 0;       // natural logarithm of the exponent
  double mirror = 0;      // the chance of a left-right flip

  bool operator==(const AugmentOptions&) const = default;
  bool any() const { return *this != AugmentOptions{}; }
};

// Changes the picture's own pixels, keeping its size and memory.
void augment(cv::Mat& picture, const AugmentOptions& options, Random random);

}  // namespace arsl
