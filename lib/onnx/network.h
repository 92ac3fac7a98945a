// A graph as ONNX operators.
#pragma once

#include "graph/graph.h"
#include "onnx/writer.h"

namespace arsl::onnx {

// From f32 levels of 0 to 255 as [batch, height, width, 3] to a network's input, [batch, 3, height, width].
Value add_normalisation(Writer& writer, const Value& levels, const Normalisation& normalisation);

// The network's outputs at f32, for an input of this size. Every map is [batch, channels, height, width].
std::vector<Value> add_network(Writer& writer, const Network& network, int size, const Value& input);

}  // namespace arsl::onnx
