#include "graph/fusion.h"

#include <cmath>
#include <optional>
#include <utility>

#include "graph/passes.h"

namespace arsl {
namespace {

bool can_follow(const Node& product, Activation activation) {
  return activation == Activation::silu ? product.groups == 1 : activation != Activation::sigmoid;
}

// Nothing that is not linear in the product has been attached yet.
bool is_bare_product(const Layer& layer) {
  return layer.weight != nullptr && layer.node.inputs.size() == 1 &&
         layer.after.activation == Activation::none;
}

class Fuser {
 public:
  Fuser(const Graph& graph, const Tensors& weights, int size)
      : graph_(graph),
        weights_(weights),
        shapes_(infer_shapes(graph, size)),
        readers_(count_readers(graph)),
        layers_(graph.nodes.size()) {}

  std::vector<Layer> run() {
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      layers_[id] = layer_ending_at(id);
      layers_[id]->output = id;
    }
    std::vector<Layer> layers;
    for (std::optional<Layer>& layer : layers_) {
      if (layer) layers.push_back(std::move(*layer));
    }
    return layers;
  }

 private:
  // Removes and returns the layer that makes `id`, if it has one reader and suits.
  template <typename Suits>
  std::optional<Layer> take(NodeId id, Suits suits) {
    if (readers_[id] != 1 || !suits(*layers_[id])) return std::nullopt;
    return std::exchange(layers_[id], std::nullopt);
  }

  const std::vector<float>& values(const Node& node, const char* suffix) const {
    return weights_.at(node.name + suffix).values;
  }

  Layer alone(NodeId id) const {
    const Node& node = graph_.nodes[id];
    const Shape& in = shapes_[node.inputs.empty() ? id : node.inputs.front()];
    Layer layer{.node = node,
                .in = in,
                .out = shapes_[id],
                .before = ChannelMap::identity(in.channels),
                .after = ChannelMap::identity(node.channels),
                .flops = flops(graph_, shapes_, id)};
    if (node.op == Op::conv || node.op == Op::dense) layer.weight = &weights_.at(node.name + ".weight");
    if (node.bias) layer.after.shift = values(node, ".bias");
    if (node.op == Op::multiply) layer.second = shapes_[node.inputs[1]];
    if (node.op == Op::global_pool || node.op == Op::global_max_pool)
      layer.node.window = {in.height, in.width, 1, Padding::valid};
    return layer;
  }

  Layer with_batch_norm(NodeId id) {
    const Node& node = graph_.nodes[id];
    std::optional<Layer> product = take(node.inputs.front(), is_bare_product);
    Layer layer = product ? std::move(*product) : alone(id);
    const auto &gain = values(node, ".weight"), &bias = values(node, ".bias");
    const auto &mean = values(node, ".running_mean"), &variance = values(node, ".running_var");
    for (int c = 0; c < node.channels; ++c) {
      const float factor = gain[c] / std::sqrt(variance[c] + node.epsilon);
      layer.after.scale[c] *= factor;
      layer.after.shift[c] = (layer.after.shift[c] - mean[c]) * factor + bias[c];
    }
    return layer;
  }

  Layer with_activation(NodeId id) {
    const Node& node = graph_.nodes[id];
    std::optional<Layer> source = take(node.inputs.front(), [&](const Layer& layer) {
      if (layer.after.activation != Activation::none) return false;
      if (layer.weight != nullptr) return can_follow(layer.node, node.activation);
      return layer.node.op == Op::batch_norm || layer.node.op == Op::add;
    });
    Layer layer = source ? std::move(*source) : alone(id);
    layer.after.activation = node.activation;
    return layer;
  }

  Layer with_sum(NodeId id) {
    const Node& node = graph_.nodes[id];
    const auto suits = [](const Layer& layer) { return is_bare_product(layer) && layer.node.groups == 1; };
    // The later operand first: what it reads is still in the cache.
    const int later = node.inputs[1] > node.inputs[0] ? 1 : 0;
    for (const int side : {later, 1 - later}) {
      if (side == 0 && node.scale != 1) continue;
      std::optional<Layer> layer = take(node.inputs[side], suits);
      if (!layer) continue;
      for (float& value : layer->after.scale) value *= node.scale;
      for (float& value : layer->after.shift) value *= node.scale;
      layer->node.inputs.push_back(node.inputs[1 - side]);
      return std::move(*layer);
    }
    return alone(id);
  }

  Layer convolution(NodeId id) {
    Layer layer = alone(id);
    if (layer.taps() > 1 || layer.node.groups > 1) return layer;
    std::optional<Layer> source = take(layer.node.inputs.front(), [](const Layer& other) {
      const Activation kind = other.after.activation;
      return (other.node.op == Op::batch_norm || other.node.op == Op::activation) &&
             (kind == Activation::none || kind == Activation::relu);
    });
    if (source) {
      layer.before = std::move(source->after);
      layer.node.inputs = source->node.inputs;
    }
    return layer;
  }

  Layer layer_ending_at(NodeId id) {
    switch (graph_.nodes[id].op) {
      case Op::batch_norm:
        return with_batch_norm(id);
      case Op::activation:
        return with_activation(id);
      case Op::add:
        return with_sum(id);
      case Op::conv:
        return convolution(id);
      default:
        return alone(id);
    }
  }

  const Graph& graph_;
  const Tensors& weights_;
  std::vector<Shape> shapes_;
  std::vector<int> readers_;
  std::vector<std::optional<Layer>> layers_;  // by output
};

}  // namespace

ChannelMap ChannelMap::identity(int channels) {
  return {std::vector<float>(channels, 1), std::vector<float>(channels, 0)};
}

std::vector<Layer> fuse(const Graph& graph, const Tensors& weights, int size) {
  return Fuser(graph, weights, size).run();
}

}  // namespace arsl
