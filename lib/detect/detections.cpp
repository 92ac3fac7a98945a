#include "detect/detections.h"

#include <cmath>

#include "detect/letterbox.h"
#include "zoo/detector.h"

namespace arsl {
namespace {

// The mean bin under the logits' softmax.
float expected_bin(std::span<const float> logits) {
  const float largest = std::ranges::max(logits);
  float total = 0;
  float moment = 0;
  for (size_t bin = 0; bin < logits.size(); ++bin) {
    const float weight = std::exp(logits[bin] - largest);
    total += weight;
    moment += weight * static_cast<float>(bin);
  }
  return moment / total;
}

// In shares of the square, which has `side` cells along each edge.
Box box_of_cell(std::span<const float> map, size_t cell, size_t side) {
  const auto reach = [&](size_t edge) {
    return expected_bin(map.subspan((4 * cell + edge) * box_bins, box_bins));
  };
  const size_t row = cell / side;
  const float x = static_cast<float>(cell % side) + 0.5F;
  const float y = static_cast<float>(row) + 0.5F;
  const auto cells = static_cast<float>(side);
  return {(x - reach(0)) / cells, (y - reach(1)) / cells, (x + reach(2)) / cells, (y + reach(3)) / cells};
}

// Few cells hold anything, so scores are compared as logits and only those cells' boxes are worked out.
void add_candidates(const Tensor& boxes, const Tensor& scores, size_t row, const Box& place, float confidence,
                    std::vector<LabelledBox>& candidates) {
  const float least = std::log(confidence / (1 - confidence));
  const auto sure_enough = [&](float logit) { return logit >= least; };
  const size_t side = scores.shape[1];
  const size_t classes = scores.shape.back();
  const std::span<const float> all_logits = scores.row(row);
  for (size_t cell = 0; cell < side * side; ++cell) {
    const std::span<const float> logits = all_logits.subspan(cell * classes, classes);
    if (std::ranges::count_if(logits, sure_enough) == 0) continue;
    const Box box = out_of_frame(box_of_cell(boxes.row(row), cell, side), place);
    for (int label = 0; box.area() > 0 && label < std::ssize(logits); ++label) {
      if (sure_enough(logits[label])) candidates.push_back({box, label, 1 / (1 + std::exp(-logits[label]))});
    }
  }
}

}  // namespace

std::vector<LabelledBox> suppress(std::vector<LabelledBox> candidates, float most_iou) {
  std::ranges::stable_sort(candidates, std::greater(), &LabelledBox::confidence);
  std::vector<LabelledBox> kept;
  for (const LabelledBox& candidate : candidates) {
    const auto hides = [&](const LabelledBox& surer) {
      return surer.label == candidate.label && iou(surer.box, candidate.box) > most_iou;
    };
    if (std::ranges::none_of(kept, hides)) kept.push_back(candidate);
    if (kept.size() == most_detections) break;
  }
  return kept;
}

std::vector<LabelledBox> find_boxes(const std::vector<Tensor>& maps, size_t row, const Box& place,
                                    const Thresholds& thresholds) {
  std::vector<LabelledBox> candidates;
  for (size_t first = 0; first < maps.size(); first += 2)
    add_candidates(maps[first], maps[first + 1], row, place, thresholds.confidence, candidates);
  return suppress(std::move(candidates), thresholds.iou);
}

}  // namespace arsl
