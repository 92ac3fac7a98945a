#include "fetch/keras.h"

#include <algorithm>
#include <highfive/H5File.hpp>
#include <highfive/H5Utility.hpp>
#include <mutex>

#include "graph/parameters.h"

namespace arsl {
namespace {

bool is_depthwise(const Node& node) { return node.op == Op::conv && node.groups > 1; }

// Each node's longest distance from the output, in Keras layers. There, a depthwise convolution and the 1×1
// after it are one layer, but a strided one has a padding layer in front.
std::vector<int> layer_depths(const Graph& graph) {
  std::vector<int> depths(graph.nodes.size());
  for (NodeId id = graph.outputs.front(); id >= 0; --id) {
    const Node& node = graph.nodes[id];
    const int layers = is_depthwise(node) && node.window.stride == 1 ? 0 : 1;
    for (const NodeId input : node.inputs) depths[input] = std::max(depths[input], depths[id] + layers);
  }
  return depths;
}

// The nodes as a depth-first walk from the output meets them.
std::vector<NodeId> walk_from_output(const Graph& graph) {
  std::vector<NodeId> order;
  std::vector<bool> met(graph.nodes.size());
  for (std::vector<NodeId> pending = graph.outputs; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (met[id]) continue;
    met[id] = true;
    order.push_back(id);
    pending.insert(pending.end(), graph.nodes[id].inputs.rbegin(), graph.nodes[id].inputs.rend());
  }
  return order;
}

// Keras' `model.layers` lists the deepest layers first, and those of one depth in the order of the walk.
std::vector<Parameter> parameters_in_keras_order(const Graph& graph) {
  std::vector<std::vector<Parameter>> by_node(graph.nodes.size());
  for (const Parameter& parameter : parameters_of(graph)) by_node[parameter.node].push_back(parameter);
  const std::vector<int> depths = layer_depths(graph);
  std::vector<NodeId> layers = walk_from_output(graph);
  std::erase_if(layers, [&](NodeId id) { return by_node[id].empty() || is_depthwise(graph.nodes[id]); });
  std::ranges::stable_sort(layers, std::greater<>(), [&](NodeId id) { return depths[id]; });

  std::vector<Parameter> ordered;
  for (const NodeId id : layers) {
    const NodeId input = graph.nodes[id].inputs.front();
    if (is_depthwise(graph.nodes[input])) ordered.push_back(by_node[input].front());
    ordered.insert(ordered.end(), by_node[id].begin(), by_node[id].end());
  }
  return ordered;
}

Names names_in(const HighFive::Group& group, const std::string& attribute) {
  const HighFive::Attribute stored = group.getAttribute(attribute);
  // An empty list is stored as numbers.
  if (stored.getSpace().getElementCount() == 0) return {};
  auto names = stored.read<Names>();
  // Older files pad every name to one length with zeros.
  for (std::string& name : names) name.erase(std::ranges::find(name, '\0'), name.end());
  return names;
}

std::vector<HighFive::DataSet> stored_tensors(const HighFive::File& file) {
  // A whole saved model keeps its weights one level down.
  const HighFive::Group root = file.getGroup(file.exist("model_weights") ? "model_weights" : "/");
  std::vector<HighFive::DataSet> tensors;
  for (const std::string& name : names_in(root, "layer_names")) {
    const HighFive::Group layer = root.getGroup(name);
    for (const std::string& weight : names_in(layer, "weight_names")) {
      tensors.push_back(layer.getDataSet(weight));
    }
  }
  // The classifier's matrix and bias, if the file has its top.
  if (tensors.size() > 2 && tensors[tensors.size() - 2].getDimensions().size() == 2) {
    tensors.erase(tensors.end() - 2, tensors.end());
  }
  return tensors;
}

// Kernels are [height, width, in, out], and depthwise ones [height, width, channels, 1].
std::vector<size_t> keras_shape(const Parameter& parameter, const Node& node) {
  std::vector<size_t> shape(parameter.shape.begin(), parameter.shape.end());
  if (shape.size() != 4) return shape;
  if (is_depthwise(node)) return {shape[2], shape[3], shape[0], 1};
  return {shape[2], shape[3], shape[1], shape[0]};
}

Tensor in_pytorch_layout(const HighFive::DataSet& dataset, const Dims& shape) {
  Tensor stored(shape);
  dataset.read_raw(stored.values.data());
  if (shape.size() != 4) return stored;
  const int64_t taps = shape[2] * shape[3];
  Tensor kernel(shape);
  auto next = kernel.values.begin();
  for (int64_t out = 0; out < shape[0]; ++out) {
    for (int64_t in = 0; in < shape[1]; ++in) {
      for (int64_t tap = 0; tap < taps; ++tap)
        *next++ = stored.values[(tap * shape[1] + in) * shape[0] + out];
    }
  }
  return kernel;
}

Tensors read_matching(const fs::path& path, const Graph& graph) {
  const HighFive::File file(path.string(), HighFive::File::ReadOnly);
  const std::vector<HighFive::DataSet> stored = stored_tensors(file);
  const std::vector<Parameter> parameters = parameters_in_keras_order(graph);
  if (stored.size() != parameters.size()) {
    reject("{} holds {} tensors, not {}; is it for another network?", path.string(), stored.size(),
           parameters.size());
  }
  Tensors weights;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const std::vector<size_t> expected = keras_shape(parameters[i], graph.nodes[parameters[i].node]);
    if (stored[i].getDimensions() != expected) {
      reject("'{}' in {} has the shape {}, not {}; is it for another network?", stored[i].getPath(),
             path.string(), stored[i].getDimensions(), expected);
    }
    weights[parameters[i].name] = in_pytorch_layout(stored[i], parameters[i].shape);
  }
  return weights;
}

}  // namespace

Tensors read_keras_weights(const fs::path& path, const Graph& graph) {
  static std::mutex hdf5;  // the library is not thread-safe
  const std::scoped_lock lock(hdf5);
  const HighFive::SilenceHDF5 no_error_stack_on_stderr;
  try {
    return read_matching(path, graph);
  } catch (const HighFive::Exception& error) {
    reject("{} is not a checkpoint in the HDF5 format of Keras Applications: {}", path.string(),
           error.what());
  }
}

}  // namespace arsl
