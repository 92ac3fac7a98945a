// What is wrong with a dataset's boxes. Pictures are named by their sample's index.
#pragma once

#include <array>

#include "data/groups.h"
#include "data/label_file.h"

namespace arsl {

// The finest cells of a detector are this many pixels apart, so a narrower box may hold none.
constexpr int tiny_box_side = 8;
// Two boxes that overlap this much are on one hand.
constexpr float same_hand_iou = 0.8F;

struct ClassBoxes {
  size_t boxes = 0;
  std::array<size_t, 3> by_part{};  // of the dataset's own parts
};

struct BoxAudit {
  std::vector<LabelFault> faults;
  std::vector<ClassBoxes> classes;
  std::vector<size_t> backgrounds;
  std::vector<size_t> tiny;     // with a box narrower than tiny_box_side
  std::vector<size_t> doubled;  // with two boxes on one hand
  std::vector<float> areas;     // of every box as a share of its picture, in rising order
  size_t photos = 0;            // with a photo's augmented copies counted once
  Members divided_photos;       // those with copies in more than one of the dataset's own parts
};

// The dataset must have its background class.
BoxAudit audit_boxes(const ScannedDataset& dataset, std::vector<LabelFault> faults);

// So that the rest of an audit, which knows only labels, counts pictures with no box apart.
Dataset with_background_class(Dataset dataset);

}  // namespace arsl
