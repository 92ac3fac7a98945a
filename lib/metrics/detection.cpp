#include "metrics/detection.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "metrics/detection_curves.h"
#include "metrics/matching.h"

namespace arsl {
namespace {

constexpr double paired_iou = 0.5;
constexpr int confidence_steps = 100;

// Each detection in turn takes the free true box that it overlaps most. Returns those that found none.
std::vector<LabelledBox> pair_up(std::vector<BoxPair>& pairs, const std::vector<LabelledBox>& detections,
                                 bool within_class, const BoxedPicture& picture) {
  std::vector<LabelledBox> left;
  for (const LabelledBox& detection : detections) {
    BoxPair* best = nullptr;
    double most = paired_iou;
    for (BoxPair& pair : pairs) {
      if (pair.detection || (within_class && pair.truth->label != detection.label)) continue;
      if (const double overlap = coco_iou(detection.box, pair.truth->box, picture); overlap >= most) {
        best = &pair;
        most = overlap;
      }
    }
    if (best == nullptr) {
      left.push_back(detection);
    } else {
      best->detection = detection;
    }
  }
  return left;
}

Confusion confusion_of(std::span<const BoxedPicture> pictures, int classes) {
  Confusion confusion(classes + 1, std::vector<size_t>(classes + 1));
  const auto place = [&](const std::optional<LabelledBox>& box) { return box ? box->label : classes; };
  for (const BoxedPicture& picture : pictures) {
    for (const BoxPair& pair : pair_boxes(picture)) ++confusion[place(pair.truth)][place(pair.detection)];
  }
  return confusion;
}

BoxRates mean_rates(const std::vector<ClassMatches>& classes, float confidence) {
  BoxRates sum;
  double count = 0;
  for (const ClassMatches& each : classes) {
    if (each.pictures.empty()) continue;
    const BoxRates rates = rates_at(each, confidence);
    sum = {sum.precision + rates.precision, sum.recall + rates.recall, sum.f1 + rates.f1};
    ++count;
  }
  return count == 0 ? sum : BoxRates{sum.precision / count, sum.recall / count, sum.f1 / count};
}

BoxCurves curves_of(const ClassMatches& matches, const PrecisionSteps& steps) {
  BoxCurves curves;
  for (int step = 0; step <= confidence_steps; ++step) {
    const double confidence = 1.0 * step / confidence_steps;
    const auto least = static_cast<float>(confidence);
    const BoxRates rates = rates_at(matches, least);
    if (!matches.guesses.empty() && matches.guesses.front().confidence >= least)
      curves.precision.push_back({confidence, rates.precision});
    curves.recall.push_back({confidence, rates.recall});
    curves.f1.push_back({confidence, rates.f1});
  }
  for (size_t step = 0; step < recall_steps; ++step)
    curves.precision_recall.push_back({1.0 * step / (recall_steps - 1), steps[step]});
  return curves;
}

// At each x, over the classes whose curve reaches it.
std::vector<Point> mean_curve(const std::vector<std::optional<BoxCurves>>& classes,
                              std::vector<Point> BoxCurves::* curve) {
  std::vector<Point> mean;
  for (size_t step = 0;; ++step) {
    Point sum;
    double count = 0;
    for (const std::optional<BoxCurves>& each : classes) {
      if (!each || step >= ((*each).*curve).size()) continue;
      const Point& point = ((*each).*curve)[step];
      sum = {point.x, sum.y + point.y};
      ++count;
    }
    if (count == 0) return mean;
    mean.push_back({sum.x, sum.y / count});
  }
}

void put_rates(nlohmann::json& json, const std::string& prefix, const BoxRates& rates) {
  json[prefix + "precision"] = rates.precision;
  json[prefix + "recall"] = rates.recall;
  json[prefix + "f1"] = rates.f1;
}

}  // namespace

std::array<double, 4> coco_box(const Box& box, const BoxedPicture& picture) {
  const double left = box.left;
  const double top = box.top;
  return {left * picture.width, top * picture.height, (box.right - left) * picture.width,
          (box.bottom - top) * picture.height};
}

MeanAp mean_average_precision(std::span<const BoxedPicture> pictures, int classes) {
  return weighted_map(meters_of(match_boxes(pictures, classes)), std::vector<uint32_t>(pictures.size(), 1));
}

std::vector<BoxPair> pair_boxes(const BoxedPicture& picture) {
  std::vector<LabelledBox> counted = picture.detections;
  std::erase_if(counted, [](const LabelledBox& each) { return each.confidence < counted_confidence; });
  std::ranges::stable_sort(counted, std::greater(), &LabelledBox::confidence);
  std::vector<BoxPair> pairs;
  pairs.reserve(picture.truth.size());
  for (const LabelledBox& each : picture.truth) pairs.push_back({.truth = each});
  for (const LabelledBox& each : pair_up(pairs, pair_up(pairs, counted, true, picture), false, picture))
    pairs.push_back({.detection = each});
  return pairs;
}

DetectionScores score_detections(std::span<const BoxedPicture> pictures, int classes) {
  const std::vector<ClassMatches> matches = match_boxes(pictures, classes);
  const std::vector<PrecisionMeter> meters = meters_of(matches);
  const std::vector<uint32_t> once(pictures.size(), 1);
  DetectionScores scores{weighted_map(meters, once), pictures.size()};
  scores.macro = mean_rates(matches, counted_confidence);
  scores.confusion = confusion_of(pictures, classes);
  for (int label = 0; label < classes; ++label) {
    scores.per_class.push_back({rates_at(matches[label], counted_confidence), matches[label].pictures.size(),
                                meters[label].average_precision(once)});
    scores.boxes += scores.per_class.back().support;
  }
  return scores;
}

DetectionCurves detection_curves(std::span<const BoxedPicture> pictures, int classes) {
  const std::vector<uint32_t> once(pictures.size(), 1);
  DetectionCurves curves;
  for (const ClassMatches& matches : match_boxes(pictures, classes)) {
    const auto steps = PrecisionMeter(matches).steps(once);
    curves.per_class.push_back(steps ? std::optional(curves_of(matches, steps->front())) : std::nullopt);
  }
  for (const auto curve :
       {&BoxCurves::precision, &BoxCurves::recall, &BoxCurves::f1, &BoxCurves::precision_recall})
    curves.mean.*curve = mean_curve(curves.per_class, curve);
  return curves;
}

void to_json(nlohmann::json& json, const DetectionScores& scores) {
  json["map50"] = scores.map50;
  json["map50_95"] = scores.map50_95;
  json["pictures"] = scores.pictures;
  json["boxes"] = scores.boxes;
  put_rates(json, "macro_", scores.macro);
  json["confusion"] = scores.confusion;
  nlohmann::json& per_class = json["per_class"] = nlohmann::json::array();
  for (const BoxClassScores& one : scores.per_class) {
    nlohmann::json& entry = per_class.emplace_back();
    put_rates(entry, "", one);
    entry["support"] = one.support;
    entry["ap50"] = one.ap ? nlohmann::json(one.ap->map50) : nlohmann::json();
    entry["ap50_95"] = one.ap ? nlohmann::json(one.ap->map50_95) : nlohmann::json();
  }
}

void from_json(const nlohmann::json& json, DetectionScores& scores) {
  json.at("map50").get_to(scores.map50);
  json.at("map50_95").get_to(scores.map50_95);
  json.at("pictures").get_to(scores.pictures);
  json.at("boxes").get_to(scores.boxes);
  scores.macro = {json.at("macro_precision"), json.at("macro_recall"), json.at("macro_f1")};
}

}  // namespace arsl
