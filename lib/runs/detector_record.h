// What a detector's run has in place of a classifier's predictions.
#pragma once

#include <string>

#include "metrics/detection.h"
#include "metrics/uncertainty.h"

namespace arsl {

// Labels are indices into the run's classes.
struct Detections {
  std::vector<std::string> paths;
  std::vector<BoxedPicture> pictures;  // one for each path

  bool operator==(const Detections&) const = default;
};

// From the run's history the report plots box_loss, class_loss and dfl_loss, each after train_ or val_, and
// val_map50 and val_map50_95.
struct DetectorRecord {
  Detections validation;
  Detections test;
  std::optional<Detections> other_test;  // on `test_dataset`

  bool operator==(const DetectorRecord&) const = default;
};

struct DetectorSummary {
  MeanAp validation;
  DetectionScores test;  // without per_class or confusion, as is other_test
  std::optional<DetectionScores> other_test;
  Accuracy map50;  // on the test set, with its interval
};

}  // namespace arsl
