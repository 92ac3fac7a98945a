// A graph as LibTorch operations, for inference and training alike.
#pragma once

#include "core/random.h"
#include "engine/engine.h"
#include "libtorch/transfer.h"

namespace arsl {

class TorchNetwork {
 public:
  // The options must be resolved. With bf16 the arithmetic is narrow and the parameters stay f32.
  TorchNetwork(const Network& network, const EngineOptions& options);

  // One for each dropout node, in order.
  using Masks = std::span<const at::Tensor>;
  std::vector<Tensor> draw_masks(int64_t rows, const Random& random) const;

  // Maps are NCHW with channels last in memory. Masks, even none, turn training on: batch norm then uses and
  // updates the batch's statistics.
  std::vector<at::Tensor> forward(const std::vector<at::Tensor>& inputs,
                                  std::optional<Masks> training = {}) const;

  // Views of [count, channels] or [count, height, width, channels] as a map, and back.
  static at::Tensor to_map(const at::Tensor& rows);
  static at::Tensor to_rows(const at::Tensor& map);

  const std::map<std::string, at::Tensor>& parameters() const { return parameters_; }
  at::Device device() const { return device_; }

 private:
  at::Tensor apply(NodeId id, const std::vector<at::Tensor>& values, Masks* training) const;
  at::Tensor parameter(const Node& node, const char* suffix) const;
  at::Tensor product(const Node& node, const at::Tensor& x) const;
  at::Tensor batch_norm(NodeId id, const at::Tensor& x, bool training) const;
  bool is_applied_by_batch_norm(NodeId id) const;
  bool may_overwrite_input(NodeId id) const;

  Graph graph_;
  at::Device device_;
  at::ScalarType type_;
  std::map<std::string, at::Tensor> parameters_;
  std::vector<int> readers_;
  std::vector<Activation> activations_after_;  // by node: the one that a batch norm applies
};

}  // namespace arsl
