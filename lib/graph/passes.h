// Rewrites a graph so that inference computes the same outputs with less work, from the same weights.
#pragma once

#include "graph/surgery.h"

namespace arsl {

// Drops dropout, repeated nodes and unread ones, and pools before a 1×1 convolution rather than after it.
Graph simplify_for_inference(Graph graph);

}  // namespace arsl
