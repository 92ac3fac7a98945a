// A network as plain data. Engines, trainers and the cost counter all read this one description.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/names.h"
#include "core/tensor.h"

namespace arsl {

// Parameters are named and laid out as PyTorch's: "<node name>.weight" and so on.
// Dense layers of one name share their parameters.
enum class Op {
  input,
  conv,        // weight [channels, in / groups, height, width], bias [channels]
  dense,       // weight [channels, in], bias [channels]; reads a 1×1 map
  batch_norm,  // weight, bias, running_mean, running_var
  activation,
  add,       // two inputs of one shape
  multiply,  // a map, by a gate: 1×1 with the same channels, or one channel of the same size
  concat,    // along channels
  max_pool,  // padding never wins
  avg_pool,
  global_pool,      // the mean over the map
  pad,              // adds `border` zeros; a negative side crops
  dropout,          // does nothing outside training
  upsample,         // each pixel becomes 2×2
  global_max_pool,  // the maximum over the map
  channel_pool,     // two channels: each pixel's mean and its maximum
  attention,  // softmax(query · keyᵀ / √width) · value over all pixels, from those three inputs, for each
              // head
};
inline Names names_of(Op /*unused*/) {
  return {"input",    "conv",     "dense",           "batch_norm",   "activation",  "add",
          "multiply", "concat",   "max_pool",        "avg_pool",     "global_pool", "pad",
          "dropout",  "upsample", "global_max_pool", "channel_pool", "attention"};
}

enum class Activation { none, relu, relu6, silu, sigmoid };
inline Names names_of(Activation /*unused*/) { return {"none", "relu", "relu6", "silu", "sigmoid"}; }

enum class Padding {
  symmetric,  // (kernel − 1) / 2 on every side
  valid,      // none
  same,       // TensorFlow's: the output is ⌈n / stride⌉, with the odd pixel at the bottom and right
};
inline Names names_of(Padding /*unused*/) { return {"symmetric", "valid", "same"}; }

struct Window {
  int height = 1;
  int width = height;
  int stride = 1;
  Padding padding = Padding::symmetric;

  bool operator==(const Window&) const = default;
};

inline Window square(int size, int stride = 1, Padding padding = Padding::symmetric) {
  return {size, size, stride, padding};
}

struct Border {
  int top = 0;
  int left = 0;
  int bottom = 0;
  int right = 0;

  bool operator==(const Border&) const = default;
};

using NodeId = int;

struct Node {
  Op op = Op::input;
  std::string name;   // the prefix of its parameters; empty if it has none
  std::string stage;  // the named part of the network that it belongs to
  std::vector<NodeId> inputs;
  int channels = 0;                          // of its output
  Window window;                             // conv, pools
  int groups = 1;                            // conv; attention: its heads, each a run of channels
  bool bias = false;                         // conv, dense
  Activation activation = Activation::none;  // activation
  float scale = 1;                           // add: first + scale · second
  float epsilon = 0;                         // batch_norm
  float rate = 0;                            // dropout
  bool counts_padding = false;               // avg_pool
  Border border;                             // pad

  bool operator==(const Node&) const = default;
};

// A picture enters as (RGB / 255 − mean) / deviation.
struct Normalisation {
  std::array<float, 3> mean{0, 0, 0};
  std::array<float, 3> deviation{1, 1, 1};

  bool operator==(const Normalisation&) const = default;
};

// Nodes come after their inputs. The picture's size is not part of the graph.
struct Graph {
  std::vector<Node> nodes;
  std::vector<NodeId> outputs;
  Normalisation normalisation;

  int output_channels() const { return nodes[outputs.front()].channels; }
  bool operator==(const Graph&) const = default;
};

struct Network {
  Graph graph;
  Tensors weights;
};

}  // namespace arsl
