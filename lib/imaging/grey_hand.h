// The hand in a grey picture, against a wall that may be lighter or darker and unevenly lit.
#pragma once

#include "imaging/sdd.h"

namespace arsl {

// A mask of the picture's size, which may hold specks; empty if nothing stands out from the wall.
cv::Mat find_grey_hand(const cv::Mat_<uint8_t>& grey, const SddOptions& options);

}  // namespace arsl
