// The inner loops, compiled once for each instruction set. They know pointers and strides, not layers.
//
// Strides count floats. A kernel may read up to a vector past the channels that it is given, so buffers and
// per-channel arrays end in slack; unless its comment says so, it writes only those channels.
#pragma once

#include <array>
#include <cstddef>
#include <limits>

#include "engine/engine.h"

namespace arsl::cpu {

struct Range {
  int first = 0;
  int end = 0;

  int size() const { return end - first; }
};

struct Clamp {
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
};

// Pixels that lie `stride` apart.
struct Pixels {
  float* data = nullptr;
  ptrdiff_t stride = 0;

  float* operator[](ptrdiff_t pixel) const { return data + pixel * stride; }
};

// output = clamp(input × weights + bias + residual). Operands are 32-bit words: one f32, two bf16 or four
// 8-bit values. Every sum runs in the same order, so a row's result does not depend on its neighbours.
struct Product {
  const float* input;
  const int* offsets;  // where each row starts in `input`
  int rows;
  int segments = 1;  // a row is this many runs of `depth` words: one for each row of a window
  ptrdiff_t segment_stride = 0;
  int depth;
  const float* weights;  // from the panel of the first column on, as Panels lays them out
  int panel_width;
  Range columns;  // starts at a panel
  Pixels output;
  const float* scale = nullptr;  // int8: what one unit of each column's sum is worth
  const float* bias = nullptr;
  Pixels residual;
  Clamp clamp;
};

// Makes a product's input: input · scale + shift, at least `floor`; for int8, rounded down into [0, 255].
// Writes whole vectors, in rising order.
struct Conversion {
  Pixels input;
  Pixels output;
  int pixels;
  int channels;
  const float* scale;
  const float* shift;
  float floor;
};

// output = activation(input · scale + shift + second · second_scale).
struct Elementwise {
  Pixels input;
  Pixels second;
  Pixels output;
  int pixels;
  int channels;
  const float* scale;
  const float* shift;
  float second_scale = 1;
  Activation activation = Activation::none;
};

// What is done to each pixel's channels on their own. The kernels' comments say what.
struct Pixelwise {
  Pixels input;
  Pixels output;
  int pixels;
  int channels;
};

// One output pixel from a rectangle of the input: its largest value, or its sum times `factor`.
struct Pooling {
  Pixels input;
  ptrdiff_t row_stride;
  int rows;
  int columns;
  int channels;
  float factor;
  float* output;
};

// One output row of a depthwise convolution.
struct DepthwiseRow {
  Pixels input;  // the first row that the window covers inside the map
  int input_width;
  Range taps;  // the window's rows that are inside the map
  int left;    // padding
  Pixels output;
  int output_width;
  int channels;
  const float* weights;  // for each vector of channels: the bias, then the taps
  Clamp clamp;
};

// Values a `step` apart along the axis that is transformed, and a `line` apart along the other.
struct Grid {
  float* data = nullptr;
  ptrdiff_t step = 0;
  ptrdiff_t line = 0;
};

// Winograd's transform of one tile along one axis.
struct Transform {
  Grid input;
  Grid output;
  int lines;
  int channels;
  Range inside;  // to points: the inputs that exist, starting at input.data; from points: the outputs to keep
  int outputs = 0;              // from points: how many a whole tile has
  const float* bias = nullptr;  // from points: if given, it is added with the residual, and the sum clamped
  Grid residual;
  Clamp clamp;
};

// Winograd with 2n + 2 points evaluates at 0, at ± each of these n, and at infinity.
constexpr std::array<float, 3> winograd_roots(int points) {
  return points == 6 ? std::array{0.625F, 1.5F, 0.0F} : std::array{1.0F, 2.0F, 0.5F};
}

template <typename Arguments>
using Kernel = void (*)(const Arguments&);

struct Kernels {
  const char* name;
  int lanes;        // floats in a vector
  int panel_width;  // the most columns that a product keeps in registers
  bool vnni;        // else 8-bit products saturate unless the weights have 7 bits
  bool bf16;        // else bf16 products are emulated, more slowly than f32

  std::array<Kernel<Product>, 3> multiply;    // by Precision
  std::array<Kernel<Conversion>, 3> convert;  // by Precision
  Kernel<Elementwise> elementwise;
  void (*silu)(Pixels map, int pixels, int channels);      // in place
  Kernel<Pixelwise> mean_and_max;                          // as two channels
  void (*softmax)(const Pixelwise& logits, float factor);  // of the input times a positive factor
  void (*gate)(const Pixelwise& map, Pixels factors);      // times one factor for each pixel
  Kernel<Pooling> max_pool;
  Kernel<Pooling> sum_pool;
  std::array<std::array<Kernel<DepthwiseRow>, 2>, 3> depthwise;  // by size 3, 5 or 7, then stride 1 or 2
  std::array<Kernel<Transform>, 5> to_points;                    // by points / 2, for 1, 4, 6 or 8 points
  std::array<Kernel<Transform>, 5> from_points;
  // output = Σ factors[i] · input[i], over `count` floats, a multiple of the lanes.
  void (*combine)(Pixels input, std::span<const float> factors, int count, float* output);
  // Does nothing but arithmetic in registers, and returns how many operations that was.
  double (*spin)(int rounds);
};

// For the widest instructions that this CPU has and ONEDNN_MAX_CPU_ISA allows.
const Kernels& best_kernels();

}  // namespace arsl::cpu
