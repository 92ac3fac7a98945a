// The training convolution with a group for each channel.
#pragma once

#include "convolution/convolution.h"

namespace arsl::training {

void convolve_depthwise(const Convolution& shape, const float* input, const float* weights, float* output);
void convolve_depthwise_backward(const Convolution& shape, const Backward& maps);

}  // namespace arsl::training
