// A detector's loss outside training.
#pragma once

#include "core/box.h"
#include "learn/objective.h"

namespace arsl {

// Adds a batch to the tally. The maps are those of zoo/detector.h, as an engine gives them, and the true
// boxes are in shares of the network's square. The module in lib/libtorch does the work.
void evaluate_detection(const DetectionObjective& objective, const std::vector<Tensor>& maps,
                        const std::vector<std::vector<LabelledBox>>& truth, Tally& tally);

}  // namespace arsl
