#include "runs/coco.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "runs/document.h"

namespace arsl {

std::string format_coco_truth(const Detections& set, const std::vector<Class>& classes) {
  using nlohmann::json;
  json document = {{"info", {{"description", "True boxes, written by arsl"}}},
                   {"images", json::array()},
                   {"annotations", json::array()}};
  for (size_t i = 0; i < classes.size(); ++i)
    document["categories"].push_back({{"id", i + 1}, {"name", classes[i].name}});
  json& annotations = document["annotations"];
  for (size_t i = 0; i < set.pictures.size(); ++i) {
    const BoxedPicture& picture = set.pictures[i];
    document["images"].push_back(
        {{"id", i + 1}, {"file_name", set.paths[i]}, {"width", picture.width}, {"height", picture.height}});
    for (const LabelledBox& each : picture.truth) {
      const auto box = coco_box(each.box, picture);
      annotations.push_back({{"id", annotations.size() + 1},
                             {"image_id", i + 1},
                             {"category_id", each.label + 1},
                             {"bbox", box},
                             {"area", box[2] * box[3]},
                             {"iscrowd", 0}});
    }
  }
  return format_document(std::move(document));
}

// Written as text, since a JSON tree of a million detections takes a gigabyte. No number is rounded, or a
// pair of boxes could cross a threshold.
std::string format_coco_detections(const Detections& set) {
  std::string text = "[";
  for (size_t i = 0; i < set.pictures.size(); ++i) {
    for (const LabelledBox& each : set.pictures[i].detections) {
      fmt::format_to(std::back_inserter(text),
                     R"({}{{"image_id": {}, "category_id": {}, "bbox": {}, "score": {}}})",
                     text.size() == 1 ? "\n" : ",\n", i + 1, each.label + 1,
                     coco_box(each.box, set.pictures[i]), each.confidence);
    }
  }
  return text + "\n]\n";
}

}  // namespace arsl
