// A detector's assigner and loss. Every shape follows from the batch's, so a step never waits for the device.
#pragma once

#include <ATen/core/Tensor.h>

#include "learn/detection_loss.h"

namespace arsl {

// The box, class and DFL losses of a batch, each times its gain. The maps are as TorchNetwork gives them.
at::Tensor detection_losses(const DetectionObjective& objective, const std::vector<at::Tensor>& maps,
                            const std::vector<std::vector<LabelledBox>>& truth);

// `sums` holds those three, summed over this many pictures.
void tally_detection_losses(const at::Tensor& sums, double pictures, Tally& tally);

}  // namespace arsl
