// Intervals and tests for mAP. `groups` numbers each picture's group from 0, as in uncertainty.h.
#pragma once

#include "metrics/detection.h"
#include "metrics/uncertainty.h"

namespace arsl {

// `accuracy` is the mAP.
struct MapIntervals {
  Accuracy map50;
  Accuracy map50_95;
};

// The 95% percentile bootstrap over whole groups. Its lower end also allows for a kind of mistake too rare to
// appear among so few boxes, or a faultless test would claim certainty. One group gives 0 to 1.
MapIntervals grouped_map(std::span<const BoxedPicture> pictures, int classes, std::span<const int> groups);

// The two-sided p-value that two detectors have the same mAP@0.5:0.95 on the same pictures, from swapping
// their detections on whole groups at random.
double paired_map_p_value(std::span<const BoxedPicture> first, std::span<const BoxedPicture> second,
                          int classes, std::span<const int> groups);

}  // namespace arsl
