#include "libtorch/detection_loss.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/log_sigmoid.h>
#include <ATen/ops/softplus.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

#include "libtorch/torch_network.h"
#include "zoo/detector.h"

// Lengths are shares of the square picture. A box is left, top, right and bottom, along the last axis.

namespace arsl {
namespace {

constexpr double tiny = 1e-9;
constexpr double lowest_merit = -1e9;

// The cells of all the maps, in one row.
struct Cells {
  at::Tensor centres;       // [cells, 2]
  at::Tensor sides;         // [cells, 1]
  at::Tensor bin_logits;    // [pictures, cells, 4, bins]
  at::Tensor class_logits;  // [pictures, cells, classes]
};

// Pictures with fewer boxes than the others are filled up with empty ones, which hold no cell.
struct Truth {
  at::Tensor boxes;   // [pictures, boxes, 4]
  at::Tensor labels;  // [pictures, boxes]
};

// What each cell should say. One of weight 0 is background, and its box and label mean nothing.
struct Targets {
  at::Tensor weights;  // [pictures, cells]: also the score that its class should have
  at::Tensor boxes;    // [pictures, cells, 4]
  at::Tensor labels;   // [pictures, cells]
};

at::Tensor starts(const at::Tensor& boxes) { return boxes.slice(-1, 0, 2); }
at::Tensor ends(const at::Tensor& boxes) { return boxes.slice(-1, 2, 4); }
at::Tensor extents(const at::Tensor& boxes) { return ends(boxes) - starts(boxes); }
at::Tensor area(const at::Tensor& extent) { return extent.select(-1, 0) * extent.select(-1, 1); }

// From a point to a box's four sides; all are positive if the point is inside.
at::Tensor reaches(const at::Tensor& points, const at::Tensor& boxes) {
  return at::cat({points - starts(boxes), ends(boxes) - points}, -1);
}

at::Tensor iou(const at::Tensor& a, const at::Tensor& b) {
  const at::Tensor shared = area((ends(a).minimum(ends(b)) - starts(a).maximum(starts(b))).clamp_min(0));
  return shared / (area(extents(a)) + area(extents(b)) - shared + tiny);
}

// Zheng et al., "Distance-IoU Loss": the IoU, less the centres' distance and the proportions' difference.
at::Tensor complete_iou(const at::Tensor& a, const at::Tensor& b) {
  const at::Tensor overlap = iou(a, b);
  const at::Tensor hull = ends(a).maximum(ends(b)) - starts(a).minimum(starts(b));
  const at::Tensor offset = (starts(a) + ends(a) - starts(b) - ends(b)) / 2;
  const auto slope = [](const at::Tensor& extent) {
    return extent.select(-1, 0).atan2(extent.select(-1, 1) + tiny);
  };
  const at::Tensor skew = ((slope(extents(a)) - slope(extents(b))) * (2 / std::numbers::pi)).square();
  const at::Tensor balance = (skew / (skew - overlap + 1).clamp_min(tiny)).detach();
  return overlap - offset.square().sum(-1) / (hull.square().sum(-1) + tiny) - balance * skew;
}

Cells cells_of(const std::vector<at::Tensor>& maps) {
  const auto by_cell = [](const at::Tensor& map) { return map.permute({0, 2, 3, 1}).flatten(1, 2); };
  std::vector<at::Tensor> bins;
  std::vector<at::Tensor> classes;
  Tensor places({0, 3});
  for (size_t first = 0; first < maps.size(); first += 2) {
    bins.push_back(by_cell(maps[first]));
    classes.push_back(by_cell(maps[first + 1]));
    const int64_t count = maps[first].size(2);
    const float side = 1 / static_cast<float>(count);
    const auto centre = [&](int64_t index) { return (static_cast<float>(index) + 0.5F) * side; };
    for (int64_t cell = 0; cell < count * count; ++cell, ++places.shape[0])
      places.values.insert(places.values.end(), {centre(cell % count), centre(cell / count), side});
  }
  const at::Tensor grid = to_torch(places, maps.front().device());
  return {grid.slice(1, 0, 2), grid.slice(1, 2, 3), at::cat(bins, 1).unflatten(2, {4, box_bins}),
          at::cat(classes, 1)};
}

Truth truth_of(const std::vector<std::vector<LabelledBox>>& pictures, at::Device device) {
  int64_t most = 1;
  for (const auto& boxes : pictures) most = std::max(most, std::ssize(boxes));
  Tensor table({std::ssize(pictures), most, 5});
  for (size_t row = 0; row < pictures.size(); ++row) {
    auto next = table.row(row).begin();
    for (const auto& [box, label, confidence] : pictures[row]) {
      const std::array values{box.left, box.top, box.right, box.bottom, static_cast<float>(label)};
      next = std::ranges::copy(values, next).out;
    }
  }
  const at::Tensor values = to_torch(table, device);
  return {values.slice(2, 0, 4), values.select(2, 4).to(at::kLong)};
}

// Feng et al., "TOOD: Task-aligned One-stage Object Detection". Until the end, tensors are [pictures, boxes,
// cells]. Merits are logarithms, since a small IoU to the sixth power would vanish.
Targets assign(const DetectionObjective& objective, const Cells& cells, const at::Tensor& predicted,
               const Truth& truth) {
  const c10::NoGradGuard no_gradients;
  const int64_t count = cells.centres.size(0);
  const at::Tensor inside = reaches(cells.centres, truth.boxes.unsqueeze(2)).amin(-1) > 0;
  const at::Tensor overlaps = iou(predicted.unsqueeze(1), truth.boxes.unsqueeze(2));
  const at::Tensor logits =
      cells.class_logits.transpose(1, 2).gather(1, truth.labels.unsqueeze(2).expand({-1, -1, count}));
  const at::Tensor merits =
      at::log_sigmoid(logits) * objective.score_power + overlaps.clamp_min(tiny).log() * objective.iou_power;
  const auto merits_of = [&](const at::Tensor& some) { return merits.where(some, lowest_merit); };

  const at::Tensor best = std::get<1>(merits_of(inside).topk(std::min<int64_t>(objective.positives, count)));
  const at::Tensor claimed = at::zeros_like(inside).scatter_(2, best, true).logical_and(inside);
  // A cell that several boxes claim goes to the one that it overlaps most.
  const at::Tensor owners = overlaps.where(claimed, -1).argmax(1);
  const at::Tensor numbers = at::arange(truth.labels.size(1), owners.options()).unsqueeze(1);
  const at::Tensor owned = claimed.logical_and(owners.unsqueeze(1) == numbers);

  const at::Tensor relative = (merits_of(owned) - merits_of(owned).amax(2, /*keepdim=*/true)).exp();
  const at::Tensor best_overlap = (overlaps * owned).amax(2, /*keepdim=*/true);
  return {(relative * best_overlap).sum(1), truth.boxes.gather(1, owners.unsqueeze(2).expand({-1, -1, 4})),
          truth.labels.gather(1, owners)};
}

// Binary cross-entropy summed over every cell and class. Of a cell's targets, only one is not zero.
at::Tensor class_loss(const Cells& cells, const Targets& targets) {
  const at::Tensor own = cells.class_logits.gather(2, targets.labels.unsqueeze(2)).squeeze(2);
  return at::softplus(cells.class_logits).sum() - (own * targets.weights).sum();
}

// Li et al., "Generalized Focal Loss": cross-entropy with the two bins about each true side, each weighted by
// its nearness. Gives each cell's mean over the four sides.
at::Tensor distribution_losses(const Cells& cells, const at::Tensor& bins, const at::Tensor& log_chances,
                               const Targets& targets) {
  const at::Tensor wanted = (reaches(cells.centres, targets.boxes) / cells.sides).clamp(0, box_bins - 1);
  const at::Tensor nearness = (1 - (wanted.unsqueeze(3) - bins).abs()).clamp_min(0);
  return -(nearness * log_chances).sum(3).mean(2);
}

void evaluate(const DetectionObjective& objective, const std::vector<Tensor>& maps,
              const std::vector<std::vector<LabelledBox>>& truth, Tally& tally) {
  std::vector<at::Tensor> copies;
  copies.reserve(maps.size());
  for (const Tensor& map : maps) copies.push_back(to_torch(map, at::kCPU).permute({0, 3, 1, 2}));
  const auto pictures = static_cast<double>(truth.size());
  tally_detection_losses(detection_losses(objective, copies, truth) * pictures, pictures, tally);
}

}  // namespace

at::Tensor detection_losses(const DetectionObjective& objective, const std::vector<at::Tensor>& maps,
                            const std::vector<std::vector<LabelledBox>>& truth) {
  const Cells cells = cells_of(maps);
  const at::Tensor bins = at::arange(box_bins, cells.centres.options());
  const at::Tensor log_chances = cells.bin_logits.log_softmax(3);
  const at::Tensor reach = (log_chances.exp() * bins).sum(3) * cells.sides;
  const at::Tensor predicted = at::cat({cells.centres - starts(reach), cells.centres + ends(reach)}, 2);
  const Targets targets = assign(objective, cells, predicted, truth_of(truth, bins.device()));
  const auto weighted = [&](const at::Tensor& losses) { return (losses * targets.weights).sum(); };
  return at::stack({weighted(1 - complete_iou(predicted, targets.boxes)) * objective.box_gain,
                    class_loss(cells, targets) * objective.class_gain,
                    weighted(distribution_losses(cells, bins, log_chances, targets)) * objective.dfl_gain}) /
         targets.weights.sum().clamp_min(1);
}

void tally_detection_losses(const at::Tensor& sums, double pictures, Tally& tally) {
  int64_t index = 0;
  for (const char* name : {"box_loss", "class_loss", "dfl_loss"}) {
    const auto sum = sums[index++].item<double>();
    tally.detection_losses[name] += sum;
    tally.loss += sum;
  }
  tally.samples += pictures;
}

extern "C" const decltype(&evaluate_detection) arsl_evaluate_detection = evaluate;

}  // namespace arsl
