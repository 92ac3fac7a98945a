// From the hand's patches to its pixels.
#pragma once

#include "imaging/patches.h"

namespace arsl {

// The mask of `hand` in a finer copy of the picture. Each pixel near the outline goes to the side that has
// the nearest colour among the patches around it.
cv::Mat trace_outline(const cv::Mat_<cv::Vec3b>& ycrcb, const Patchwork& work, const Region& hand);

}  // namespace arsl
