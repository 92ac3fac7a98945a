// 3×3 convolutions of stride 1 with up to four times fewer multiplications, in both passes.
#pragma once

#include "convolution/convolution.h"

namespace arsl::training {

// The side of the output tile that multiplies least, or 0 if Winograd does not apply or gains nothing.
int winograd_tile(const Convolution& shape);

void convolve_winograd(const Convolution& shape, const float* input, const float* weights, float* output);
void convolve_winograd_backward(const Convolution& shape, const Backward& maps);

}  // namespace arsl::training
