// Datasets whose labels are boxes, in YOLO's format. They are scanned, joined, limited and split as any
// other is, and their boxes are part of ScannedDataset::hash.
#pragma once

#include "data/dataset.h"

namespace arsl {

// Whether open_boxes, rather than only open_dataset, reads it.
bool is_box_dataset(const std::string& name_or_path);

// Whole pictures and their boxes, from a name with a card, a folder, a data.yaml or an archive. Every box has
// an area and lies inside the upright picture. A class may have no box. Lines that cannot be read, or whose
// class is past the list, are one InputError that gives each file and line.
Dataset open_boxes(const std::string& name_or_path);

// Every box in the one class "hand", to train a hand finder.
Dataset with_one_class(Dataset dataset);

// The boxes with their labels as indices into other classes; `known` is from match_classes.
std::vector<LabelledBox> relabelled(std::vector<LabelledBox> boxes, const std::vector<int>& known);

}  // namespace arsl
