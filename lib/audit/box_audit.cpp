#include "audit/box_audit.h"

#include <algorithm>

#include "data/strata.h"

namespace arsl {
namespace {

bool has_tiny_box(const Sample& sample, const PictureShape& shape) {
  return std::ranges::any_of(sample.boxes, [&](const LabelledBox& each) {
    return std::min(each.box.width() * shape.width, each.box.height() * shape.height) < tiny_box_side;
  });
}

bool has_doubled_box(const std::vector<LabelledBox>& boxes) {
  for (size_t i = 0; i < boxes.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (iou(boxes[i].box, boxes[j].box) >= same_hand_iou) return true;
    }
  }
  return false;
}

bool is_divided(const Dataset& dataset, const std::vector<size_t>& copies) {
  const auto part_of = [&](size_t sample) { return dataset.samples[sample].part; };
  return std::ranges::any_of(copies,
                             [&](size_t sample) { return part_of(sample) != part_of(copies.front()); });
}

}  // namespace

BoxAudit audit_boxes(const ScannedDataset& dataset, std::vector<LabelFault> faults) {
  BoxAudit audit{std::move(faults), std::vector<ClassBoxes>(dataset.classes.size())};
  for (size_t i = 0; i < dataset.samples.size(); ++i) {
    const Sample& sample = dataset.samples[i];
    if (sample.boxes.empty()) audit.backgrounds.push_back(i);
    if (has_tiny_box(sample, dataset.shapes[i])) audit.tiny.push_back(i);
    if (has_doubled_box(sample.boxes)) audit.doubled.push_back(i);
    for (const LabelledBox& each : sample.boxes) {
      audit.areas.push_back(each.box.area());
      ++audit.classes[each.label].boxes;
      if (sample.part) ++audit.classes[each.label].by_part.at(static_cast<size_t>(*sample.part));
    }
  }
  audit.classes.pop_back();  // the background
  std::ranges::sort(audit.areas);
  audit.divided_photos = members_of(sure_photo_groups(dataset));
  audit.photos = audit.divided_photos.size();
  std::erase_if(audit.divided_photos, [&](const auto& copies) { return !is_divided(dataset, copies); });
  return audit;
}

Dataset with_background_class(Dataset dataset) {
  for (Sample& sample : dataset.samples) {
    if (sample.boxes.empty()) sample.label = static_cast<int>(dataset.classes.size());
  }
  dataset.classes.push_back({"background"});
  return dataset;
}

}  // namespace arsl
