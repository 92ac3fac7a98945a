// Which patches of a colour picture are the hand.
#pragma once

#include <algorithm>

#include "imaging/patches.h"

namespace arsl {

// 0 at `low` and 1 at `high`, which may be the smaller, and level beyond them.
inline float ramp(float value, float low, float high) {
  return std::clamp((value - low) / (high - low), 0.F, 1.F);
}

// From 0 to 1.
float skin_likeness(const cv::Vec3f& ycrcb);

// Lets each seed settle on the colours and edges around it, and returns the result that looks most like a
// hand, with a second hand if there is one. Empty if none is plausible.
Region best_hand_region(const Patchwork& work, const std::vector<Region>& seeds);

}  // namespace arsl
