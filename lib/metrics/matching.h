// Detections paired with true boxes by COCO's rules, once for every score that is made from them.
#pragma once

#include "metrics/detection.h"

namespace arsl {

constexpr size_t iou_thresholds = 10;  // 0.5, 0.55 and so on
constexpr size_t recall_steps = 101;   // 0, 0.01 and so on

struct Guess {
  float confidence = 0;
  uint32_t picture = 0;
  uint16_t hits = 0;  // a bit for each threshold at which it found a true box
};

struct ClassMatches {
  std::vector<Guess> guesses;      // most confident first; ties keep the order of the pictures
  std::vector<uint32_t> pictures;  // of each true box
};

// In double precision and on coco_box, so that a pair on a threshold falls on the side it does in
// pycocotools.
double coco_iou(const Box& first, const Box& second, const BoxedPicture& picture);

std::vector<ClassMatches> match_boxes(std::span<const BoxedPicture> pictures, int classes);

// At each step of recall, the best precision reached there or beyond.
using PrecisionSteps = std::array<double, recall_steps>;

// Scores the same matches many times, with each picture counted a whole number of times.
class PrecisionMeter {
 public:
  explicit PrecisionMeter(ClassMatches matches);

  // By threshold. Absent if no true box counts.
  std::optional<std::array<PrecisionSteps, iou_thresholds>> steps(std::span<const uint32_t> weights) const;
  std::optional<MeanAp> average_precision(std::span<const uint32_t> weights) const;

 private:
  ClassMatches matches_;
  std::array<std::vector<uint32_t>, iou_thresholds> hits_;  // places among the guesses
};

std::vector<PrecisionMeter> meters_of(std::vector<ClassMatches> classes);
MeanAp weighted_map(const std::vector<PrecisionMeter>& classes, std::span<const uint32_t> weights);

// At IoU 0.5, of the guesses with at least this confidence.
BoxRates rates_at(const ClassMatches& matches, float confidence);

}  // namespace arsl
