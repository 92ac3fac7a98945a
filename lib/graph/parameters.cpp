#include "graph/parameters.h"

#include <algorithm>

namespace arsl {
namespace {

Tensor initial_value(const Parameter& parameter, const Node& node, Random random) {
  if (node.op == Op::batch_norm) {
    const bool one = parameter.name.ends_with(".weight") || parameter.name.ends_with(".running_var");
    return Tensor(parameter.shape, one ? 1.0F : 0.0F);
  }
  Tensor tensor(parameter.shape);
  if (parameter.shape.size() == 1) return tensor;
  const size_t fan = tensor.row_size() + (node.op == Op::dense ? tensor.rows() : 0);
  const double limit = std::sqrt(6.0 / static_cast<double>(fan));
  for (float& value : tensor.values) value = static_cast<float>(random.uniform(-limit, limit));
  return tensor;
}

}  // namespace

std::vector<Parameter> parameters_of(const Graph& graph) {
  std::vector<Parameter> parameters;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const Node& node = graph.nodes[id];
    const auto add = [&](const char* suffix, Dims shape, bool learned = true) {
      Parameter parameter{node.name + suffix, std::move(shape), id, learned};
      const auto same = [&](const Parameter& other) {
        return other.name == parameter.name && other.shape == parameter.shape;
      };
      const bool shared = node.op == Op::dense && std::ranges::any_of(parameters, same);
      if (!shared) parameters.push_back(std::move(parameter));
    };
    const int inputs = node.inputs.empty() ? 0 : graph.nodes[node.inputs.front()].channels;
    if (node.op == Op::conv)
      add(".weight", {node.channels, inputs / node.groups, node.window.height, node.window.width});
    if (node.op == Op::dense) add(".weight", {node.channels, inputs});
    if (node.bias) add(".bias", {node.channels});
    if (node.op == Op::batch_norm) {
      for (const char* suffix : {".weight", ".bias"}) add(suffix, {node.channels});
      for (const char* suffix : {".running_mean", ".running_var"}) add(suffix, {node.channels}, false);
    }
  }
  return parameters;
}

size_t parameter_count(const Graph& graph) {
  size_t count = 0;
  for (const Parameter& parameter : parameters_of(graph)) {
    if (parameter.learned) count += element_count(parameter.shape);
  }
  return count;
}

Tensors random_weights(const Graph& graph, const Random& random) {
  Tensors weights;
  for (const Parameter& parameter : parameters_of(graph)) {
    weights[parameter.name] =
        initial_value(parameter, graph.nodes[parameter.node], random.derive(parameter.name));
  }
  return weights;
}

void check_weights(const Graph& graph, const Tensors& weights, std::string_view source) {
  for (const Parameter& parameter : parameters_of(graph)) {
    const auto found = weights.find(parameter.name);
    if (found == weights.end())
      reject("{} has no tensor '{}'; is it for another network?", source, parameter.name);
    if (found->second.shape != parameter.shape) {
      reject("'{}' in {} has the shape {}, not {}; is it for another network?", parameter.name, source,
             found->second.shape, parameter.shape);
    }
  }
}

}  // namespace arsl
