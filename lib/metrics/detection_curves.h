// How a detector fares as the confidence asked of it changes, and on each picture.
#pragma once

#include "metrics/curves.h"
#include "metrics/detection.h"

namespace arsl {

// At IoU 0.5.
struct BoxCurves {
  std::vector<Point> precision;  // against confidence, for as long as any detection is left
  std::vector<Point> recall;
  std::vector<Point> f1;
  std::vector<Point> precision_recall;  // COCO's steps, whose mean is the average precision
};

struct DetectionCurves {
  std::vector<std::optional<BoxCurves>> per_class;  // absent for a class with no true box
  BoxCurves mean;
};

DetectionCurves detection_curves(std::span<const BoxedPicture> pictures, int classes);

// A true box and the detection that was paired with it. Either may be absent.
struct BoxPair {
  std::optional<LabelledBox> truth;
  std::optional<LabelledBox> detection;

  bool is_right() const { return truth && detection && truth->label == detection->label; }
};

// Every true box and every counted detection, once, as the confusion matrix counts them.
std::vector<BoxPair> pair_boxes(const BoxedPicture& picture);

}  // namespace arsl
