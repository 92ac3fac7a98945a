// The vector loops of the training convolutions, with the width chosen at run time.
#pragma once

#include "convolution/convolution.h"

namespace arsl::training {

// Winograd's F(n×n, 3×3) takes three tiles to (n + 2)² points: the input, the weights and the output's
// gradient. The transposed transforms bring points back to the input's gradient, the weights' gradient and
// the output.
enum class Tile { input, weights, output };

constexpr size_t most_points = 36;
constexpr int winograd_channel_multiple = 16;

struct TileTransform {
  int outputs;  // n: 2 or 4
  Tile tile;
  bool to_points;
  int channels;
  // Row by row. Coming back to the input's tile, the values are added, since neighbouring tiles overlap.
  std::array<const float*, most_points> from;
  std::array<float*, most_points> to;
};

void transform_tile(const TileTransform& transform);

// Sums of products of rows of channels, as row numbers. Each pass of a depthwise convolution is one of these.
struct Pairings {
  struct Sum {
    size_t target;
    size_t first;  // of its pairs
    size_t count;
  };
  std::vector<Sum> sums;
  std::vector<std::array<uint32_t, 2>> pairs;
  size_t most_pairs = 0;  // in one sum
};

// Each sum replaces its target's row, or is added to it.
void sum_pairings(const Pairings& pairings, size_t channels, const float* a, const float* b, bool adds,
                  float* sums);

// Calls visit(output pixel, first tap, first input pixel, length) for the part of each window row inside the
// map.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_window_row(const Convolution& shape, Visit visit) {
  const Window& window = shape.window;
  for (int y = 0; y < shape.output.height; ++y) {
    const int top = y * window.stride - shape.padding.top;
    for (int x = 0; x < shape.output.width; ++x) {
      const int left = x * window.stride - shape.padding.left;
      const int first = std::max(0, -left);
      const int run = std::min(window.width, shape.input.width - left) - first;
      for (int row = std::max(0, -top); row < std::min(window.height, shape.input.height - top); ++row) {
        visit(size_t{1} * y * shape.output.width + x, size_t{1} * row * window.width + first,
              size_t{1} * (top + row) * shape.input.width + left + first, static_cast<size_t>(run));
      }
    }
  }
}

}  // namespace arsl::training
