// A convolution and its gradients for training on a CPU, where LibTorch's own take up to twice as long: they
// never use Winograd, and reorder the weights in every step.
#pragma once

#include "graph/shapes.h"

namespace arsl::training {

// Maps are [picture, row, column, channel], and weights [output channel, row, column, input channel].
struct Convolution {
  size_t pictures = 0;
  Shape input;
  Shape output;
  Window window;
  Border padding;
  bool depthwise = false;  // else there is one group

  size_t taps() const { return static_cast<size_t>(window.height) * window.width; }
};

// What the backward pass reads and fills. `input_gradient` is null if nothing needs it.
struct Backward {
  const float* input;
  const float* weights;
  const float* output_gradient;
  float* input_gradient;
  float* weight_gradient;
};

void convolve(const Convolution& shape, const float* input, const float* weights, float* output);
void convolve_backward(const Convolution& shape, const Backward& maps);

}  // namespace arsl::training
