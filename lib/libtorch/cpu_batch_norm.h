// arsl's training batch norm, with the activation after it, as an operation of LibTorch's autograd.
#pragma once

#include <ATen/core/Tensor.h>

#include "graph/graph.h"

namespace arsl {

constexpr double batch_norm_momentum = 0.1;  // PyTorch's

struct BatchNormParameters {
  at::Tensor weight;
  at::Tensor bias;
  at::Tensor running_mean;
  at::Tensor running_variance;
};

// For f32 on a CPU, with whole vectors of channels and more than one value in each.
bool cpu_batch_norm_applies(const at::Tensor& input, Activation activation);

// Uses the batch's statistics, and moves the running ones.
at::Tensor cpu_batch_norm(const at::Tensor& input, const BatchNormParameters& parameters, float epsilon,
                          Activation activation);

}  // namespace arsl
