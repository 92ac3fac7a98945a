// The files of a detector's run that hold a row for each box.
#pragma once

#include "runs/run_record.h"

namespace arsl {

// What the confusion matrix has a row and a column for: the classes, then the background.
std::vector<Class> with_background(std::vector<Class> classes);

// predictions.csv: path, label, predicted, confidence and iou, for each pair that the confusion matrix
// counts. A missed box has no `predicted`, and a false detection no `label`.
std::string format_box_pairs(const Detections& set, const std::vector<Class>& classes);

// boxes.safetensors: every set of pictures and the test pictures' origins.
void write_boxes(const fs::path& file, const RunRecord& run);
// Fills those in. The run's classes must be set.
void read_boxes(const fs::path& file, RunRecord& run);

}  // namespace arsl
