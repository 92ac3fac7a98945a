#include "learn/libtorch.h"

#include "engine/libtorch.h"
#include "learn/detection_loss.h"

namespace arsl {
namespace {

const LearnerExports& functions() {
  return *static_cast<const LearnerExports*>(find_in_libtorch_module("arsl_torch_learner"));
}

}  // namespace

std::unique_ptr<Learner> make_torch_learner(const Network& network, const Objective& objective,
                                            const UpdateRule& rule, const EngineOptions& options) {
  return make_torch_learner_behind(nullptr, network, objective, rule, options);
}

std::unique_ptr<Learner> make_torch_learner_behind(const Network* frozen, const Network& network,
                                                   const Objective& objective, const UpdateRule& rule,
                                                   const EngineOptions& options) {
  return functions().make_learner(frozen, network, objective, rule, options);
}

Inference torch_inference(const Network& network, const EngineOptions& options) {
  return functions().make_inference(network, options);
}

void evaluate_detection(const DetectionObjective& objective, const std::vector<Tensor>& maps,
                        const std::vector<std::vector<LabelledBox>>& truth, Tally& tally) {
  const void* exported = find_in_libtorch_module("arsl_evaluate_detection");
  (*static_cast<const decltype(&evaluate_detection)*>(exported))(objective, maps, truth, tally);
}

}  // namespace arsl
