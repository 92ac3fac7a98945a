// Scores from true and detected boxes. Average precision is COCO's, as pycocotools computes it.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/box.h"
#include "metrics/classification.h"

namespace arsl {

// Boxes are in shares of the upright picture, and labels are below the number of classes.
struct BoxedPicture {
  int width = 1;  // upright, in pixels
  int height = 1;
  std::vector<LabelledBox> truth;
  // In any order, down to a confidence of about 0.001. Only the 100 most confident of each class count.
  std::vector<LabelledBox> detections;

  bool operator==(const BoxedPicture&) const = default;
};

// Left, top, width and height in pixels, as COCO's files hold a box.
std::array<double, 4> coco_box(const Box& box, const BoxedPicture& picture);

// Means over the classes that have a true box; 0 if none has.
struct MeanAp {
  double map50 = 0;     // at IoU 0.5
  double map50_95 = 0;  // the mean over IoU 0.5, 0.55 and so on to 0.95
};

// All that a validation after each epoch needs.
MeanAp mean_average_precision(std::span<const BoxedPicture> pictures, int classes);

// The least confidence at which a detection counts for precision, recall, F1 and the confusion matrix.
constexpr float counted_confidence = 0.25F;

// At IoU 0.5. A ratio with nothing to divide by is 0.
struct BoxRates {
  double precision = 0;
  double recall = 0;
  double f1 = 0;
};

struct BoxClassScores : BoxRates {
  size_t support = 0;        // its true boxes
  std::optional<MeanAp> ap;  // absent without any
};

struct DetectionScores : MeanAp {
  size_t pictures = 0;
  size_t boxes = 0;  // true ones
  BoxRates macro;    // over the classes that have a true box
  std::vector<BoxClassScores> per_class;
  // The last row and column are the background: false detections and missed boxes. Boxes are paired at IoU
  // 0.5, first within their class and then across classes.
  Confusion confusion;
};

DetectionScores score_detections(std::span<const BoxedPicture> pictures, int classes);

// Flat keys: map50, map50_95, pictures, boxes, macro_f1 and so on, with the lists per_class and confusion.
void to_json(nlohmann::json& json, const DetectionScores& scores);
// Reads all but per_class and confusion.
void from_json(const nlohmann::json& json, DetectionScores& scores);

}  // namespace arsl
