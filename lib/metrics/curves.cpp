#include "metrics/curves.h"

#include <algorithm>

namespace arsl {
namespace {

// A score that some positive has. The curves turn only at these, so the negatives, which are most of the
// pictures, are counted between levels and never sorted.
struct Level {
  float score = 0;
  size_t positives = 0;
  size_t tied_negatives = 0;
  size_t negatives_before = 0;  // above this level and below the previous one
};

std::vector<Level> falling_levels(std::vector<float> positives, const std::vector<float>& negatives) {
  std::ranges::sort(positives, std::greater());
  std::vector<Level> levels;
  for (const float score : positives) {
    if (levels.empty() || levels.back().score != score) levels.push_back({score});
    ++levels.back().positives;
  }
  for (const float score : negatives) {
    if (score < levels.back().score) continue;
    Level& level = *std::ranges::lower_bound(levels, score, std::greater(), &Level::score);
    ++(level.score == score ? level.tied_negatives : level.negatives_before);
  }
  return levels;
}

void extend(Curve& curve, Point next) {
  if (!curve.corners.empty()) {
    const Point last = curve.corners.back();
    curve.area += (next.x - last.x) * (next.y + last.y) / 2;
  }
  curve.corners.push_back(next);
}

ClassCurves trace(const std::vector<Level>& levels, double positives, double negatives) {
  ClassCurves curves;
  double hits = 0;
  double false_alarms = 0;
  extend(curves.roc, {0, 0});
  for (const Level& level : levels) {
    const double recall_before = hits / positives;
    false_alarms += level.negatives_before;
    extend(curves.roc, {false_alarms / negatives, recall_before});
    false_alarms += level.tied_negatives;
    hits += level.positives;
    extend(curves.roc, {false_alarms / negatives, hits / positives});
    const double precision = hits / (hits + false_alarms);
    extend(curves.precision_recall, {recall_before, precision});
    extend(curves.precision_recall, {hits / positives, precision});
  }
  extend(curves.roc, {1, 1});
  return curves;
}

}  // namespace

std::optional<ClassCurves> class_curves(std::span<const int> labels, const Tensor& probabilities, int label) {
  const size_t classes = probabilities.row_size();
  std::vector<float> positives;
  std::vector<float> negatives;
  negatives.reserve(labels.size());
  for (size_t i = 0; i < labels.size(); ++i) {
    (labels[i] == label ? positives : negatives).push_back(probabilities.values[i * classes + label]);
  }
  if (positives.empty() || negatives.empty()) return std::nullopt;
  return trace(falling_levels(positives, negatives), positives.size(), negatives.size());
}

}  // namespace arsl
