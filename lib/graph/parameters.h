// The tensors that a graph needs.
#pragma once

#include "core/random.h"
#include "graph/graph.h"

namespace arsl {

struct Parameter {
  std::string name;
  Dims shape;
  NodeId node;
  bool learned;  // false for batch norm's running statistics
};

// In node order, and shared ones once.
std::vector<Parameter> parameters_of(const Graph& graph);

// The number of learned values.
size_t parameter_count(const Graph& graph);

// Fresh weights: He-uniform convolutions, Glorot-uniform dense layers (Keras' default), identity batch norm.
Tensors random_weights(const Graph& graph, const Random& random);

// Throws InputError naming the first tensor that is missing or has the wrong shape.
void check_weights(const Graph& graph, const Tensors& weights, std::string_view source);

}  // namespace arsl
