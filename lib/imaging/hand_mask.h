// Finds the hand: SDD thresholds propose it, and the picture's own colours and edges refine it.
#pragma once

#include "imaging/sdd.h"

namespace arsl {

// 255 on the hand, or both hands, and any bare arm; empty if nothing plausible is found.
// Takes RGB or one channel. The mask has the picture's proportions, but may be smaller.
cv::Mat find_hand(const cv::Mat& picture, const SddOptions& intensity, const SddOptions& chroma);

}  // namespace arsl
