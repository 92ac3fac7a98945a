// ROC and precision-recall curves of one class against the rest.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/tensor.h"

namespace arsl {

struct Point {
  double x = 0;
  double y = 0;
};

struct Curve {
  std::vector<Point> corners;  // joined by straight lines
  double area = 0;
};

struct ClassCurves {
  Curve roc;  // true against false positive rate; the area is scikit-learn's roc_auc_score
  // Precision against recall, in steps; the area is scikit-learn's average_precision_score.
  Curve precision_recall;
};

// `probabilities` is [pictures, classes], and finite. There are no curves unless the pictures include both
// the class and another.
std::optional<ClassCurves> class_curves(std::span<const int> labels, const Tensor& probabilities, int label);

}  // namespace arsl
