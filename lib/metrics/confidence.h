// Whether a classifier is right as often as it is sure.
#pragma once

#include "metrics/curves.h"
#include "metrics/uncertainty.h"

namespace arsl {

// Each picture's probability for its entry in `classes`.
std::vector<float> probabilities_of(const Tensor& probabilities, std::span<const int> classes);

// The mean cross-entropy of these probabilities for the true classes.
double log_loss(std::span<const float> probabilities);

struct Reliability {
  // Accuracy against mean confidence, for each tenth of the confidence scale that holds a picture.
  std::vector<Point> bins;
  double error = 0;  // the expected calibration error: the gap between the two, averaged over pictures
};

Reliability reliability(const Hits& hits, std::span<const float> confidences);

// Accuracy against the share of pictures answered, as the least confidence that gets an answer falls. The
// points are at least a hundredth of the pictures apart, except for the last.
std::vector<Point> accuracy_by_coverage(const Hits& hits, std::span<const float> confidences);

}  // namespace arsl
