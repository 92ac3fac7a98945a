// From a detector's maps to boxes.
#pragma once

#include "core/box.h"
#include "core/tensor.h"

namespace arsl {

// As many as COCO's scores count.
constexpr size_t most_detections = 100;

// Below this the coarsest map is a single cell, which engines give in another shape.
constexpr int smallest_detector_size = 64;

// Non-maximum suppression: the surest boxes first, without any that overlaps a surer one of its class by more
// than `most_iou`, and no more than `most_detections`.
std::vector<LabelledBox> suppress(std::vector<LabelledBox> candidates, float most_iou);

struct Thresholds {
  float confidence;  // the least that a box may have
  float iou;         // for `suppress`
};

// The boxes in one row of the outputs that zoo/detector.h describes, in shares of the picture that has this
// place in the network's square. A cell offers its box once for each class that it is sure enough of.
std::vector<LabelledBox> find_boxes(const std::vector<Tensor>& maps, size_t row, const Box& place,
                                    const Thresholds& thresholds);

}  // namespace arsl
