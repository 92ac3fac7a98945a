// A graph as fused layers: batch norms, sums and activations ride along with the node that does the work.
#pragma once

#include "graph/shapes.h"

namespace arsl {

// activation(x · scale + shift), channel by channel.
struct ChannelMap {
  std::vector<float> scale;
  std::vector<float> shift;
  Activation activation = Activation::none;

  static ChannelMap identity(int channels);
  bool operator==(const ChannelMap&) const = default;
};

// Computes after(operation(before(first input))). Only 1×1 convolutions have a `before` that does anything.
// A convolution's or a sum's second input is added just ahead of the activation in `after`.
// Batch norms, activations and sums are all `after`, with no operation.
struct Layer {
  Node node;          // the operation; its inputs are the outputs of earlier layers
  NodeId output = 0;  // the last node of the graph that this layer covers
  Shape in;
  Shape second;  // of a gate
  Shape out;
  ChannelMap before;
  ChannelMap after;                // holds the bias too
  const Tensor* weight = nullptr;  // conv, dense; points into the weights given to `fuse`
  double flops = 0;

  Border padding() const { return padding_of(node.window, in.height, in.width); }
  int taps() const { return node.window.height * node.window.width; }
};

// In an order in which they can run. Convolutions take only ReLU before them, and ReLU, ReLU6 or, if they are
// not grouped, SiLU after.
std::vector<Layer> fuse(const Graph& graph, const Tensors& weights, int size);

}  // namespace arsl
