// Weights in the HDF5 format of Keras' own checkpoints.
#pragma once

#include "core/files.h"
#include "graph/graph.h"

namespace arsl {

// The graph's tensors, in PyTorch's layout. As in Keras, layers are matched by order and not by name.
// Throws InputError for a file in another format or for another network.
Tensors read_keras_weights(const fs::path& path, const Graph& graph);

}  // namespace arsl
