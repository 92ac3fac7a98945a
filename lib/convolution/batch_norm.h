// Batch norm and the activation after it, for training on a CPU. Both are bound by memory, and together they
// pass over a map half as often as LibTorch's separate operations do.
#pragma once

#include "graph/graph.h"

namespace arsl::training {

constexpr size_t batch_norm_channel_multiple = 8;

// The map is [rows, channels].
struct BatchNorm {
  size_t rows = 0;
  size_t channels = 0;
  Activation activation = Activation::none;
  float epsilon = 0;
  const float* input = nullptr;
  const float* weight = nullptr;
  const float* bias = nullptr;
};

// Of each channel, over the rows.
struct Moments {
  std::vector<float> mean;
  std::vector<float> variance;
};

struct BatchNormGradients {
  float* input;
  float* weight;
  float* bias;
};

Moments normalise_batch(const BatchNorm& norm, float* output);
void normalise_batch_backward(const BatchNorm& norm, const Moments& moments, const float* output_gradient,
                              const BatchNormGradients& gradients);

}  // namespace arsl::training
