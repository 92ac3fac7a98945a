// The part of training that differs between engines: one optimiser step.
#pragma once

#include <memory>
#include <optional>

#include "core/box.h"
#include "core/random.h"
#include "engine/engine.h"
#include "learn/objective.h"

namespace arsl {

// PyTorch's rules. Weight decay is decoupled in AdamW and an L2 term otherwise; it spares biases and batch
// norm.
enum class Optimizer { adam, adamw, sgd };
inline Names names_of(Optimizer /*unused*/) { return {"adam", "adamw", "sgd"}; }

struct UpdateRule {
  Optimizer optimizer = Optimizer::adam;
  double momentum = 0.9;  // SGD's
  double weight_decay = 0;

  static constexpr double beta1 = 0.9;
  static constexpr double beta2 = 0.999;
  static constexpr double epsilon = 1e-8;
};

struct Batch {
  std::vector<Tensor> inputs;  // for each input of the graph, a row a sample
  std::vector<int> labels;
  // A teacher's probabilities, which then make up half of each target. Only LibTorch's step reads them.
  std::optional<Tensor> taught;
  std::vector<std::vector<LabelledBox>> boxes;  // a detector's truth, in place of the labels
};

struct Step {
  int64_t number;  // from 1
  double rate;
  Random random;
};

class Learner {
 public:
  virtual ~Learner() = default;

  virtual void step(const Batch& batch, const Step& step) = 0;
  // Over the steps since the last call.
  virtual Tally take_tally() = 0;
  virtual Tensors weights() const = 0;
  // The weights and the optimiser's memory: all that `restore` needs to go on as if never stopped.
  virtual Tensors state() const = 0;
  virtual void restore(const Tensors& state) = 0;
};

// A network's outputs for a batch, outside training.
using Inference = std::function<std::vector<Tensor>(const std::vector<Tensor>& inputs)>;

// For heads, on one core, with no tape: graphs of dense, ReLU, dropout and concat nodes.
std::unique_ptr<Learner> make_dense_learner(const Network& network, const Objective& objective,
                                            const UpdateRule& rule);
Inference dense_inference(const Graph& graph, const Tensors& weights);

// For any graph, on any device. The options must be resolved.
std::unique_ptr<Learner> make_torch_learner(const Network& network, const Objective& objective,
                                            const UpdateRule& rule, const EngineOptions& options);
Inference torch_inference(const Network& network, const EngineOptions& options);

}  // namespace arsl
