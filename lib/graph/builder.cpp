#include "graph/builder.h"

namespace arsl {

NodeId GraphBuilder::append(Node node) {
  node.stage = stage_;
  if (node.channels == 0) node.channels = channels(node.inputs.front());
  graph_.nodes.push_back(std::move(node));
  return static_cast<NodeId>(graph_.nodes.size()) - 1;
}

NodeId GraphBuilder::input(int channels) { return append({.op = Op::input, .channels = channels}); }

NodeId GraphBuilder::conv(NodeId x, std::string name, int channels, Window window, ConvOptions options) {
  return append({.op = Op::conv,
                 .name = std::move(name),
                 .inputs = {x},
                 .channels = channels,
                 .window = window,
                 .groups = options.groups,
                 .bias = options.bias});
}

NodeId GraphBuilder::depthwise(NodeId x, std::string name, Window window) {
  return conv(x, std::move(name), channels(x), window, {.groups = channels(x)});
}

NodeId GraphBuilder::dense(NodeId x, std::string name, int channels) {
  return append(
      {.op = Op::dense, .name = std::move(name), .inputs = {x}, .channels = channels, .bias = true});
}

NodeId GraphBuilder::batch_norm(NodeId x, std::string name, float epsilon) {
  return append({.op = Op::batch_norm, .name = std::move(name), .inputs = {x}, .epsilon = epsilon});
}

NodeId GraphBuilder::activation(NodeId x, Activation kind) {
  return kind == Activation::none ? x : append({.op = Op::activation, .inputs = {x}, .activation = kind});
}

NodeId GraphBuilder::add(NodeId first, NodeId second, float second_scale) {
  return append({.op = Op::add, .inputs = {first, second}, .scale = second_scale});
}

NodeId GraphBuilder::multiply(NodeId map, NodeId gate) {
  return append({.op = Op::multiply, .inputs = {map, gate}});
}

NodeId GraphBuilder::concat(std::vector<NodeId> parts) {
  if (parts.size() == 1) return parts.front();
  int total = 0;
  for (const NodeId part : parts) total += channels(part);
  return append({.op = Op::concat, .inputs = std::move(parts), .channels = total});
}

NodeId GraphBuilder::max_pool(NodeId x, Window window) {
  return append({.op = Op::max_pool, .inputs = {x}, .window = window});
}

NodeId GraphBuilder::avg_pool(NodeId x, Window window, bool counts_padding) {
  return append({.op = Op::avg_pool, .inputs = {x}, .window = window, .counts_padding = counts_padding});
}

NodeId GraphBuilder::global_pool(NodeId x) { return append({.op = Op::global_pool, .inputs = {x}}); }

NodeId GraphBuilder::pad(NodeId x, Border border) {
  return append({.op = Op::pad, .inputs = {x}, .border = border});
}

NodeId GraphBuilder::dropout(NodeId x, float rate) {
  return rate == 0 ? x : append({.op = Op::dropout, .inputs = {x}, .rate = rate});
}

NodeId GraphBuilder::upsample(NodeId x) { return append({.op = Op::upsample, .inputs = {x}}); }

NodeId GraphBuilder::global_max_pool(NodeId x) { return append({.op = Op::global_max_pool, .inputs = {x}}); }

NodeId GraphBuilder::channel_pool(NodeId x) {
  return append({.op = Op::channel_pool, .inputs = {x}, .channels = 2});
}

NodeId GraphBuilder::attention(NodeId query, NodeId key, NodeId value, int heads) {
  return append({.op = Op::attention, .inputs = {query, key, value}, .groups = heads});
}

Graph GraphBuilder::finish(std::vector<NodeId> outputs) {
  graph_.outputs = std::move(outputs);
  return std::move(graph_);
}

}  // namespace arsl
