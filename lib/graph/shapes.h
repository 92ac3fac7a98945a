// What a graph computes at a given picture size: the maps' shapes and the arithmetic.
#pragma once

#include "graph/graph.h"

namespace arsl {

struct Shape {
  int height = 1;
  int width = 1;
  int channels = 0;

  size_t pixels() const { return static_cast<size_t>(height) * width; }
  size_t size() const { return pixels() * channels; }
  bool operator==(const Shape&) const = default;
};

// The padding that a window puts around a map.
Border padding_of(const Window& window, int height, int width);

// The output of a convolution or a pool. Its sides are 0 if the window does not fit.
Shape shape_after_window(const Node& node, const Shape& input);

// The shape of every node for a square picture. Throws InputError if a map vanishes or two do not fit.
std::vector<Shape> infer_shapes(const Graph& graph, int size);

// Multiplications and additions in one node's convolution or product, for one picture.
double flops(const Graph& graph, const std::vector<Shape>& shapes, NodeId id);
double flops(const Graph& graph, int size);

}  // namespace arsl
