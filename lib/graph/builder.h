// Writes a graph layer by layer.
#pragma once

#include "graph/graph.h"

namespace arsl {

struct ConvOptions {
  int groups = 1;
  bool bias = false;
};

class GraphBuilder {
 public:
  GraphBuilder() = default;
  // Goes on from a graph, whose nodes keep their numbers.
  explicit GraphBuilder(Graph start) : graph_(std::move(start)) {}

  // The nodes that follow belong to this stage. Fine-tuning can start at any stage.
  void stage(std::string name) { stage_ = std::move(name); }
  int channels(NodeId x) const { return graph_.nodes.at(x).channels; }

  NodeId input(int channels);
  NodeId conv(NodeId x, std::string name, int channels, Window window, ConvOptions options = {});
  NodeId depthwise(NodeId x, std::string name, Window window);
  NodeId dense(NodeId x, std::string name, int channels);
  NodeId batch_norm(NodeId x, std::string name, float epsilon);
  // Activation::none adds no node.
  NodeId activation(NodeId x, Activation kind);
  NodeId relu(NodeId x) { return activation(x, Activation::relu); }
  NodeId add(NodeId first, NodeId second, float second_scale = 1);
  NodeId multiply(NodeId map, NodeId gate);
  NodeId concat(std::vector<NodeId> parts);
  NodeId max_pool(NodeId x, Window window);
  NodeId avg_pool(NodeId x, Window window, bool counts_padding);
  NodeId global_pool(NodeId x);
  NodeId pad(NodeId x, Border border);
  NodeId dropout(NodeId x, float rate);
  NodeId upsample(NodeId x);
  NodeId global_max_pool(NodeId x);
  NodeId channel_pool(NodeId x);
  NodeId attention(NodeId query, NodeId key, NodeId value, int heads);

  Graph finish(std::vector<NodeId> outputs);

 private:
  NodeId append(Node node);

  Graph graph_;
  std::string stage_;
};

}  // namespace arsl
