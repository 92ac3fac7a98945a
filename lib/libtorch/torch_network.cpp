#include "libtorch/torch_network.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/batch_norm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv2d.h>

#include <ATen/ops/hardtanh.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/ones_like.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/upsample_nearest2d.h>

#include "core/parallel.h"
#include "graph/dropout.h"
#include "graph/parameters.h"
#include "graph/shapes.h"
#include "graph/surgery.h"
#include "libtorch/cpu_batch_norm.h"
#include "libtorch/cpu_convolution.h"

namespace arsl {
namespace {

// The GPU benchmark builds without them, so that it needs nothing but LibTorch.
constexpr bool with_cpu_kernels = ARSL_WITH_CPU_KERNELS != 0;

at::Tensor pad(const at::Tensor& x, const Border& border, double value = 0) {
  return at::constant_pad_nd(x, {border.left, border.right, border.top, border.bottom}, value);
}

// LibTorch pads evenly, so uneven padding is put on the map beforehand.
struct Padded {
  at::Tensor map;
  std::array<int64_t, 2> rest;
};

Padded pad_for(const at::Tensor& x, const Window& window, double value = 0) {
  const Border border = padding_of(window, static_cast<int>(x.size(2)), static_cast<int>(x.size(3)));
  if (border.top == border.bottom && border.left == border.right) return {x, {border.top, border.left}};
  return {pad(x, border, value), {0, 0}};
}

at::Tensor max_pool(const at::Tensor& x, const Window& window) {
  const Padded padded = pad_for(x, window, -INFINITY);
  return at::max_pool2d(padded.map, {window.height, window.width}, window.stride, padded.rest);
}

at::Tensor avg_pool(const at::Tensor& x, const Window& window, bool counts_padding) {
  const auto mean = [&](const at::Tensor& map) {
    const Padded padded = pad_for(map, window);
    return at::avg_pool2d(padded.map, {window.height, window.width}, window.stride, padded.rest);
  };
  return counts_padding ? mean(x) : mean(x) / mean(at::ones_like(x.slice(0, 0, 1).slice(1, 0, 1)));
}

at::Tensor activate(at::Tensor x, Activation kind, bool in_place) {
  switch (kind) {
    case Activation::relu:
      return in_place ? x.relu_() : x.relu();
    case Activation::relu6:
      return at::hardtanh(x, 0, 6);
    case Activation::silu:
      return at::silu(x);
    case Activation::sigmoid:
      return x.sigmoid();
    case Activation::none:
      break;
  }
  return x;
}

at::Tensor take_first(TorchNetwork::Masks& masks) { return std::exchange(masks, masks.subspan(1)).front(); }

// As plain products, whose gradients are deterministic on every device.
at::Tensor attend(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value, int heads) {
  const int64_t width = query.size(1) / heads;
  const auto by_head = [&](const at::Tensor& map) {  // [count, heads, pixels, width]
    return map.permute({0, 2, 3, 1}).reshape({map.size(0), -1, heads, width}).transpose(1, 2);
  };
  const at::Tensor scores = (by_head(query) / std::sqrt(width)).matmul(by_head(key).transpose(2, 3));
  const at::Tensor mixed = scores.softmax(3).matmul(by_head(value)).transpose(1, 2);
  return mixed.reshape({query.size(0), query.size(2), query.size(3), -1}).permute({0, 3, 1, 2});
}

}  // namespace

TorchNetwork::TorchNetwork(const Network& network, const EngineOptions& options)
    : graph_(network.graph),
      device_(options.device),
      type_(options.precision == Precision::bf16 ? at::kBFloat16 : at::kFloat),
      readers_(count_readers(graph_)),
      activations_after_(graph_.nodes.size(), Activation::none) {
  for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
    if (is_applied_by_batch_norm(id))
      activations_after_[graph_.nodes[id].inputs.front()] = graph_.nodes[id].activation;
  }
  at::set_num_threads(thread_count());
  at::globalContext().setAllowTF32CuDNN(false);
  at::globalContext().setDeterministicCuDNN(true);
  for (const Parameter& parameter : parameters_of(graph_)) {
    const at::Tensor value = to_torch(network.weights.at(parameter.name), device_);
    parameters_[parameter.name] = value.dim() == 4 ? value.contiguous(at::MemoryFormat::ChannelsLast) : value;
  }
}

at::Tensor TorchNetwork::to_map(const at::Tensor& rows) {
  return (rows.dim() == 2 ? rows.unsqueeze(1).unsqueeze(1) : rows).permute({0, 3, 1, 2});
}

at::Tensor TorchNetwork::to_rows(const at::Tensor& map) {
  return map.size(2) * map.size(3) == 1 ? map.flatten(1) : map.permute({0, 2, 3, 1});
}

std::vector<Tensor> TorchNetwork::draw_masks(int64_t rows, const Random& random) const {
  std::vector<Tensor> masks;
  for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
    const Node& node = graph_.nodes[id];
    if (node.op != Op::dropout) continue;
    masks.emplace_back(Dims{rows, node.channels, 1, 1});
    draw_dropout_mask(masks.back().values, node.rate, random.derive(id));
  }
  return masks;
}

at::Tensor TorchNetwork::parameter(const Node& node, const char* suffix) const {
  return parameters_.at(node.name + suffix);
}

at::Tensor TorchNetwork::product(const Node& node, const at::Tensor& x) const {
  const at::Tensor weight = parameter(node, ".weight").to(type_);
  const auto bias = node.bias ? std::optional(parameter(node, ".bias").to(type_)) : std::nullopt;
  if (node.op == Op::dense) return at::linear(x.flatten(1), weight, bias).unsqueeze(2).unsqueeze(3);
  if (with_cpu_kernels && weight.requires_grad() && cpu_convolution_applies(x, node)) {
    const at::Tensor output = cpu_convolution(x, weight, node);
    return bias ? output.add_(bias->view({1, -1, 1, 1})) : output;
  }
  const Padded padded = pad_for(x, node.window);
  return at::conv2d(padded.map, weight, bias, node.window.stride, at::IntArrayRef(padded.rest), 1,
                    node.groups);
}

// A batch norm that only an activation reads applies it too.
bool TorchNetwork::is_applied_by_batch_norm(NodeId id) const {
  const Node& node = graph_.nodes[id];
  return node.op == Op::activation && graph_.nodes[node.inputs.front()].op == Op::batch_norm &&
         readers_[node.inputs.front()] == 1;
}

at::Tensor TorchNetwork::batch_norm(NodeId id, const at::Tensor& x, bool training) const {
  const Node& node = graph_.nodes[id];
  const Activation activation = activations_after_[id];
  const BatchNormParameters own{parameter(node, ".weight"), parameter(node, ".bias"),
                                parameter(node, ".running_mean"), parameter(node, ".running_var")};
  if (with_cpu_kernels && training && cpu_batch_norm_applies(x, activation))
    return cpu_batch_norm(x, own, node.epsilon, activation);
  const bool has_spread = x.numel() > x.size(1);
  return activate(
      at::batch_norm(x, own.weight, own.bias, own.running_mean, own.running_variance, training && has_spread,
                     batch_norm_momentum, node.epsilon, /*cudnn_enabled=*/true),
      activation, /*in_place=*/true);
}

// The gradients of these three operations do not need their outputs.
bool TorchNetwork::may_overwrite_input(NodeId id) const {
  const NodeId input = graph_.nodes[id].inputs.front();
  const Op op = graph_.nodes[input].op;
  return readers_[input] == 1 && (op == Op::conv || op == Op::batch_norm || op == Op::add);
}

at::Tensor TorchNetwork::apply(NodeId id, const std::vector<at::Tensor>& values, Masks* training) const {
  const Node& node = graph_.nodes[id];
  const at::Tensor& x = values[node.inputs.front()];
  switch (node.op) {
    case Op::conv:
    case Op::dense:
      return product(node, x);
    case Op::batch_norm:
      return batch_norm(id, x, training != nullptr);
    case Op::activation:
      return is_applied_by_batch_norm(id) ? x : activate(x, node.activation, may_overwrite_input(id));
    case Op::add:
      return may_overwrite_input(id) ? x.add_(values[node.inputs[1]], node.scale)
                                     : x.add(values[node.inputs[1]], node.scale);
    case Op::multiply:
      return x * values[node.inputs[1]];
    case Op::concat: {
      std::vector<at::Tensor> parts;
      parts.reserve(node.inputs.size());
      for (const NodeId input : node.inputs) parts.push_back(values[input]);
      return at::cat(parts, 1);
    }
    case Op::max_pool:
      return max_pool(x, node.window);
    case Op::avg_pool:
      return avg_pool(x, node.window, node.counts_padding);
    case Op::global_pool:
      return x.mean({2, 3}, /*keepdim=*/true);
    case Op::pad:
      return pad(x, node.border);
    case Op::dropout:
      return training != nullptr ? x * take_first(*training).to(x.scalar_type()) : x;
    case Op::upsample:
      return at::upsample_nearest2d(x, {2 * x.size(2), 2 * x.size(3)});
    case Op::global_max_pool:
      return at::max_pool2d(x, {x.size(2), x.size(3)});
    case Op::channel_pool:
      return at::cat({x.mean(1, /*keepdim=*/true), std::get<0>(x.max(1, /*keepdim=*/true))}, 1)
          .contiguous(at::MemoryFormat::ChannelsLast);
    case Op::attention:
      return attend(x, values[node.inputs[1]], values[node.inputs[2]], node.groups);
    case Op::input:
      break;
  }
  return x;
}

std::vector<at::Tensor> TorchNetwork::forward(const std::vector<at::Tensor>& inputs,
                                              std::optional<Masks> training) const {
  std::vector<at::Tensor> values(graph_.nodes.size());
  std::vector<int> unread = readers_;
  auto next_input = inputs.begin();
  for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
    const Node& node = graph_.nodes[id];
    values[id] =
        node.op == Op::input ? (next_input++)->to(type_) : apply(id, values, training ? &*training : nullptr);
    for (const NodeId input : node.inputs) {
      if (--unread[input] == 0) values[input].reset();
    }
  }
  std::vector<at::Tensor> outputs;
  outputs.reserve(graph_.outputs.size());
  for (const NodeId output : graph_.outputs) outputs.push_back(values[output].to(at::kFloat));
  return outputs;
}

}  // namespace arsl
