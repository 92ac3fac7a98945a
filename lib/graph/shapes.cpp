#include "graph/shapes.h"

#include <algorithm>

namespace arsl {
namespace {

int total_padding(const Window& window, int kernel, int extent) {
  switch (window.padding) {
    case Padding::symmetric:
      return (kernel - 1) / 2 * 2;
    case Padding::same:
      return std::max((extent - 1) / window.stride * window.stride + kernel - extent, 0);
    case Padding::valid:
      break;
  }
  return 0;
}

Shape padded(Shape shape, const Border& border) {
  return {shape.height + border.top + border.bottom, shape.width + border.left + border.right,
          shape.channels};
}

Shape shape_of(const Node& node, const std::vector<Shape>& shapes, int size) {
  if (node.op == Op::input) return {size, size, node.channels};
  const Shape& first = shapes[node.inputs.front()];
  switch (node.op) {
    case Op::conv:
    case Op::max_pool:
    case Op::avg_pool:
      return shape_after_window(node, first);
    case Op::global_pool:
    case Op::global_max_pool:
      return {1, 1, node.channels};
    case Op::upsample:
      return {2 * first.height, 2 * first.width, node.channels};
    case Op::pad:
      return padded(first, node.border);
    default:
      return {first.height, first.width, node.channels};
  }
}

bool inputs_fit(const Node& node, const std::vector<Shape>& shapes, const Shape& output) {
  if (node.op == Op::dense) return output.pixels() == 1;
  if (node.op == Op::multiply && shapes[node.inputs[1]].channels == output.channels)
    return shapes[node.inputs[1]].pixels() == 1;
  if (node.inputs.size() < 2) return true;
  return std::ranges::all_of(node.inputs, [&](NodeId input) {
    return shapes[input].height == output.height && shapes[input].width == output.width;
  });
}

}  // namespace

Border padding_of(const Window& window, int height, int width) {
  const int rows = total_padding(window, window.height, height);
  const int columns = total_padding(window, window.width, width);
  return {rows / 2, columns / 2, rows - rows / 2, columns - columns / 2};
}

Shape shape_after_window(const Node& node, const Shape& input) {
  const Window& window = node.window;
  const Shape room = padded(input, padding_of(window, input.height, input.width));
  const auto steps = [&](int extent, int kernel) {
    return extent < kernel ? 0 : (extent - kernel) / window.stride + 1;
  };
  return {steps(room.height, window.height), steps(room.width, window.width), node.channels};
}

std::vector<Shape> infer_shapes(const Graph& graph, int size) {
  std::vector<Shape> shapes;
  for (const Node& node : graph.nodes) {
    const Shape shape = shape_of(node, shapes, size);
    if (shape.height < 1 || shape.width < 1 || !inputs_fit(node, shapes, shape)) {
      reject("pictures of {} pixels do not fit the {} in stage '{}'", size, name_of(node.op), node.stage);
    }
    shapes.push_back(shape);
  }
  return shapes;
}

double flops(const Graph& graph, const std::vector<Shape>& shapes, NodeId id) {
  const Node& node = graph.nodes[id];
  if (node.op == Op::attention) return 4.0 * static_cast<double>(shapes[id].size() * shapes[id].pixels());
  if (node.op != Op::conv && node.op != Op::dense) return 0;
  const int terms =
      shapes[node.inputs.front()].channels / node.groups * node.window.height * node.window.width;
  return 2.0 * static_cast<double>(shapes[id].size()) * terms;
}

double flops(const Graph& graph, int size) {
  const std::vector<Shape> shapes = infer_shapes(graph, size);
  double total = 0;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) total += flops(graph, shapes, id);
  return total;
}

}  // namespace arsl
