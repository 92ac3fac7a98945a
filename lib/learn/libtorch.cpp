#include "engine/libtorch.h"

#include "learn/learner.h"

namespace arsl {
namespace {

const TorchLearnerFunctions& functions() {
  return *static_cast<const TorchLearnerFunctions*>(find_in_libtorch_module("arsl_torch_learner"));
}

}  // namespace

std::unique_ptr<Learner> make_torch_learner(const Network& network, const Objective& objective,
                                            const UpdateRule& rule, const EngineOptions& options) {
  return functions().make_learner(network, objective, rule, options);
}

Inference torch_inference(const Network& network, const EngineOptions& options) {
  return functions().make_inference(network, options);
}

}  // namespace arsl
