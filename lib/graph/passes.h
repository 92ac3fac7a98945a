// Rewrites a graph so that inference computes the same outputs with less work, from the same weights.
#pragma once

#include "graph/graph.h"

namespace arsl {

// How many times each node is read, by other nodes or as an output.
std::vector<int> count_readers(const Graph& graph);

// Drops dropout, repeated nodes and unread ones, and pools before a 1×1 convolution rather than after it.
Graph simplify_for_inference(Graph graph);

}  // namespace arsl
