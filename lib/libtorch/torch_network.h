// A graph as LibTorch operations, for inference and training alike.
#pragma once

#include <ATen/core/Tensor.h>

#include "core/random.h"
#include "engine/engine.h"

namespace arsl {

class TorchNetwork {
 public:
  // The options must be resolved. With bf16 the arithmetic is narrow and the parameters stay f32.
  TorchNetwork(const Network& network, const EngineOptions& options);

  // Maps are NCHW with channels last in memory. A generator turns training on: batch norm uses and updates
  // the batch's statistics, and dropout draws its masks from it.
  std::vector<at::Tensor> forward(const std::vector<at::Tensor>& inputs,
                                  const Random* training = nullptr) const;

  // [count, channels] or [count, height, width, channels] as a map on the device, and back.
  at::Tensor to_map(const Tensor& tensor) const;
  static Tensor from_map(const at::Tensor& map);

  const std::map<std::string, at::Tensor>& parameters() const { return parameters_; }
  at::Device device() const { return device_; }

 private:
  at::Tensor apply(NodeId id, const std::vector<at::Tensor>& values, const Random* training) const;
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

// Copies, in the same logical layout.
at::Tensor to_torch(const Tensor& tensor, at::Device device);
Tensor from_torch(const at::Tensor& tensor);

}  // namespace arsl
