// Temperature scaling (Guo and others, 2017): one divisor of the logits that makes confidence match accuracy.
#pragma once

#include "core/tensor.h"

namespace arsl {

constexpr double lowest_temperature = 0.05;
constexpr double highest_temperature = 100;

// The temperature with the least cross-entropy on these validation pictures. Each of the n labels is trusted
// with probability (n + 1) / (n + 2), as in Platt scaling: otherwise a set with no mistakes would drive the
// temperature to zero and every confidence to 1.
double fit_temperature(const Tensor& logits, std::span<const int> labels);

// The softmax of each row of logits / temperature.
Tensor probabilities_at(Tensor logits, double temperature);

// Logits that give these probabilities, for scaling a vote's.
Tensor logits_of(Tensor probabilities);

}  // namespace arsl
