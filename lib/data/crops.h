// The pictures that a classifier sees of a box dataset.
#pragma once

#include <opencv2/core/mat.hpp>

#include "data/dataset.h"

namespace arsl {

// A square around the box with a margin, as far as the picture reaches. It shares the picture's pixels.
cv::Mat crop_around(const cv::Mat& picture, const Box& box);

// A sample for each box, cut out once into $ARSL_CACHE/crops. Its path is [part/]class/name. Classes with no
// box are left out, and a picture that cannot be read is left for the scan to list.
Dataset crops_of(const Dataset& boxes);

}  // namespace arsl
