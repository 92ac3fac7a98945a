#include "learn/dense/dense_network.h"

#include "graph/dropout.h"
#include "graph/surgery.h"
#include "learn/learner.h"

namespace arsl {
namespace {

constexpr float least_rate_worth_skipping = 0.3F;

}  // namespace

DenseNetwork::DenseNetwork(Graph graph, const Tensors& weights)
    : graph_(std::move(graph)), outputs_(graph_.outputs.size()) {
  for (const Node& node : graph_.nodes) {
    Layer layer;
    if (node.op == Op::input || node.op == Op::dense) {
      layer.widths = panel_widths(node.channels);
    } else if (node.op == Op::concat || node.op == Op::dropout || node.activation == Activation::relu) {
      for (const NodeId input : node.inputs) {
        layer.widths.insert(layer.widths.end(), layers_[input].widths.begin(), layers_[input].widths.end());
      }
    } else {
      fail("a head cannot hold a node of the kind {}", name_of(node.op));
    }
    if (node.op == Op::dense) {
      layer.weight = weight_store_.make(node.channels, layers_[node.inputs.front()].widths);
      layer.bias = weight_store_.make(1, layer.widths);
      pack(weights.at(node.name + ".weight").values, node.channels, layer.weight);
      pack(weights.at(node.name + ".bias").values, 1, layer.bias);
    }
    layers_.push_back(std::move(layer));
  }
  const std::vector<int> readers = count_readers(graph_);
  for (NodeId id = 0; id < std::ssize(layers_); ++id) {
    if (graph_.nodes[id].op != Op::dropout || graph_.nodes[id].rate < least_rate_worth_skipping) continue;
    const NodeId relu = graph_.nodes[id].inputs.front();
    if (graph_.nodes[relu].op != Op::activation || readers[relu] > 1) continue;
    if (const NodeId dense = graph_.nodes[relu].inputs.front(); readers[dense] == 1)
      layers_[dense].dropped_by = id;
  }
}

std::vector<Panels> DenseNetwork::make_node_matrices(PanelStore& store, size_t rows) const {
  std::vector<Panels> matrices(layers_.size());
  for (size_t id = 0; id < layers_.size(); ++id) {
    if (graph_.nodes[id].op != Op::concat) {
      matrices[id] = store.make(rows, layers_[id].widths);
      continue;
    }
    for (const NodeId part : graph_.nodes[id].inputs) {
      matrices[id].insert(matrices[id].end(), matrices[part].begin(), matrices[part].end());
    }
  }
  return matrices;
}

void DenseNetwork::reserve(size_t rows) {
  if (rows <= capacity_) return;
  capacity_ = rows;
  activation_store_ = {};
  // One spare row, for a pair of rows that starts on the last one.
  const std::vector<Panels> outputs = make_node_matrices(activation_store_, rows + 1);
  for (size_t id = 0; id < layers_.size(); ++id) {
    layers_[id].output = outputs[id];
    if (graph_.nodes[id].op == Op::dropout)
      layers_[id].mask = activation_store_.make(rows, layers_[id].widths);
  }
}

void DenseNetwork::draw_masks(size_t rows, const Random& random) {
  for (size_t id = 0; id < layers_.size(); ++id) {
    const Node& node = graph_.nodes[id];
    if (node.op != Op::dropout) continue;
    drawn_mask_.resize(rows * node.channels);
    draw_dropout_mask(drawn_mask_, node.rate, random.derive(id));
    pack(drawn_mask_, rows, layers_[id].mask);
  }
}

void DenseNetwork::run_dense(NodeId id, size_t rows, bool training) {
  const Node& node = graph_.nodes[id];
  const Layer& layer = layers_[id];
  for (size_t p = 0; p < layer.output.size(); ++p) {
    for (size_t row = 0; row < rows; ++row)
      std::copy_n(layer.bias[p].values, panel_width, layer.output[p].row(row));
  }
  const Panels& input = layers_[node.inputs.front()].output;
  if (training && layer.dropped_by != 0) {
    // What dropout will discard need not be computed.
    gather_columns(kept_, layers_[layer.dropped_by].mask, node.channels, rows);
    multiply_chosen(input, kept_, layer.weight, layer.output, partial_sums_);
  } else {
    multiply(input, rows, layer.weight, node.channels, layer.output);
  }
}

void DenseNetwork::run_dropout(NodeId id, size_t rows, bool training) {
  const Node& node = graph_.nodes[id];
  const Layer& layer = layers_[id];
  const Panels& input = layers_[node.inputs.front()].output;
  if (!training) {
    zip_panels(rows, layer.output, input, input, [](float& y, float x, float /*unused*/) { y = x; });
    return;
  }

  zip_panels(rows, layer.output, input, layer.mask, [](float& y, float x, float mask) { y = x * mask; });
}

const std::vector<Tensor>& DenseNetwork::forward(const Tensor& input, const Random* training) {
  const size_t rows = input.rows();
  reserve(rows);
  if (training != nullptr) draw_masks(rows, *training);
  for (NodeId id = 0; id < std::ssize(layers_); ++id) {
    const Node& node = graph_.nodes[id];
    if (node.op == Op::input) pack(input.values, rows, layers_[id].output);
    if (node.op == Op::dense) run_dense(id, rows, training != nullptr);
    if (node.op == Op::dropout) run_dropout(id, rows, training != nullptr);
    if (node.op == Op::activation) {
      const Panels& source = layers_[node.inputs.front()].output;
      // A NaN passes through, so that divergence is noticed.
      zip_panels(rows, layers_[id].output, source, source,
                 [](float& y, float x, float /*unused*/) { y = x < 0 ? 0 : x; });
    }
  }
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const NodeId id = graph_.outputs[i];
    outputs_[i].shape = {input.shape[0], graph_.nodes[id].channels};
    outputs_[i].values.resize(element_count(outputs_[i].shape));
    unpack(layers_[id].output, rows, outputs_[i].values);
  }
  return outputs_;
}

Inference dense_inference(const Graph& graph, const Tensors& weights) {
  return [network = std::make_shared<DenseNetwork>(graph, weights)](const std::vector<Tensor>& inputs) {
    return network->forward(inputs.front(), nullptr);
  };
}

}  // namespace arsl
