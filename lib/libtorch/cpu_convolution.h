// arsl's training convolution as an operation that LibTorch's autograd can differentiate.
#pragma once

#include <ATen/core/Tensor.h>

#include "graph/graph.h"

namespace arsl {

// For f32 on a CPU, with one group or a group for each channel.
bool cpu_convolution_applies(const at::Tensor& input, const Node& node);

// Without the bias.
at::Tensor cpu_convolution(const at::Tensor& input, const at::Tensor& weights, const Node& node);

}  // namespace arsl
