// LibTorch's optimiser step, as the module in lib/libtorch exports it.
#pragma once

#include "learn/learner.h"

namespace arsl {

// As make_torch_learner, but a batch first passes through `frozen`, unless that is null, on the same device.
std::unique_ptr<Learner> make_torch_learner_behind(const Network* frozen, const Network& network,
                                                   const Objective& objective, const UpdateRule& rule,
                                                   const EngineOptions& options);

struct LearnerExports {
  decltype(&make_torch_learner_behind) make_learner;
  decltype(&torch_inference) make_inference;
};

}  // namespace arsl
