#include "convolution/kernels.h"

#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "convolution/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace arsl::training::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, winograd_channel_multiple> floats;
constexpr size_t lanes = hn::MaxLanes(floats);
using Vector = hn::Vec<decltype(floats)>;

using Matrix = std::array<std::array<float, 6>, 6>;  // [point][position in the tile]

constexpr int side_of(int outputs, Tile tile) {
  return tile == Tile::input ? outputs + 2 : tile == Tile::weights ? 3 : outputs;
}

// The Toom-Cook matrices for these finite points and infinity. ±5/8 and ±3/2 round less than the usual ±1 and
// ±2.
constexpr Matrix matrix_of(int outputs, Tile tile) {
  const auto roots =
      outputs == 2 ? std::array<double, 5>{0, 1, -1} : std::array<double, 5>{0, 0.625, -0.625, 1.5, -1.5};
  const int finite = outputs + 1;
  const int side = side_of(outputs, tile);
  Matrix matrix{};
  for (int point = 0; point <= finite; ++point) {
    std::array<double, 6> others{1};  // the coefficients of the product of (x − root) over the other roots
    double at_root = 1;
    for (int other = 0; other < finite; ++other) {
      if (other == point) continue;
      for (int k = 5; k >= 0; --k) others[k] = (k > 0 ? others[k - 1] : 0) - roots[other] * others[k];
      if (point < finite) at_root *= roots[point] - roots[other];
    }
    double power = tile == Tile::weights ? 1 / at_root : 1;
    for (int k = 0; k < side; ++k) {
      const double evaluated = point < finite ? power : static_cast<double>(k == side - 1);
      matrix[point][k] = static_cast<float>(tile == Tile::input ? others[k] : evaluated);
      if (point < finite) power *= roots[point];
    }
  }
  return matrix;
}

template <int Outputs, Tile Kind, bool ToPoints>
struct Transformer {
  static constexpr Matrix matrix = matrix_of(Outputs, Kind);
  static constexpr int from = ToPoints ? side_of(Outputs, Kind) : Outputs + 2;
  static constexpr int to = ToPoints ? Outputs + 2 : side_of(Outputs, Kind);

  // Once unrolled, the zeros of the matrix cost nothing.
  static HWY_INLINE Vector combine(int row, const Vector (&values)[from]) {
    Vector sum = hn::Zero(floats);
#pragma GCC unroll 6
    for (int k = 0; k < from; ++k) {
      const float factor = ToPoints ? matrix[row][k] : matrix[k][row];
      if (factor != 0) sum = hn::MulAdd(hn::Set(floats, factor), values[k], sum);
    }
    return sum;
  }

  static void run(const TileTransform& tile) {
    for (int c = 0; c < tile.channels; c += lanes) {
      Vector half[to][from];
#pragma GCC unroll 1
      for (int x = 0; x < from; ++x) {
        Vector column[from];
#pragma GCC unroll 6
        for (int y = 0; y < from; ++y) column[y] = hn::LoadU(floats, tile.from[y * from + x] + c);
#pragma GCC unroll 6
        for (int y = 0; y < to; ++y) half[y][x] = combine(y, column);
      }
#pragma GCC unroll 1
      for (int y = 0; y < to; ++y) {
#pragma GCC unroll 6
        for (int x = 0; x < to; ++x) {
          float* target = tile.to[y * to + x] + c;
          const Vector value = combine(x, half[y]);
          hn::StoreU(Kind == Tile::input && !ToPoints ? hn::Add(value, hn::LoadU(floats, target)) : value,
                     floats, target);
        }
      }
    }
  }
};

template <int Outputs, bool ToPoints>
void transform_any_tile(const TileTransform& tile) {
  if (tile.tile == Tile::input) Transformer<Outputs, Tile::input, ToPoints>::run(tile);
  if (tile.tile == Tile::weights) Transformer<Outputs, Tile::weights, ToPoints>::run(tile);
  if (tile.tile == Tile::output) Transformer<Outputs, Tile::output, ToPoints>::run(tile);
}

void transform(const TileTransform& tile) {
  if (tile.outputs == 2) (tile.to_points ? transform_any_tile<2, true> : transform_any_tile<2, false>)(tile);
  if (tile.outputs == 4) (tile.to_points ? transform_any_tile<4, true> : transform_any_tile<4, false>)(tile);
}

HWY_INLINE void add_products(const float* a, const float* b, size_t count, float* sums) {
  size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::StoreU(hn::MulAdd(hn::LoadU(floats, a + i), hn::LoadU(floats, b + i), hn::LoadU(floats, sums + i)),
               floats, sums + i);
  }
  for (; i < count; ++i) sums[i] += a[i] * b[i];
}

void depthwise(const Convolution& shape, const float* input, const float* weights, float* output) {
  const size_t channels = shape.input.channels;
  for_each_window_row(shape, [=](size_t out, size_t tap, size_t in, size_t length) HWY_ATTR {
    for (size_t i = 0; i < length; ++i) {
      add_products(input + (in + i) * channels, weights + (tap + i) * channels, channels,
                   output + out * channels);
    }
  });
}

void depthwise_gradients(const Convolution& shape, const Backward& maps) {
  const size_t channels = shape.input.channels;
  for_each_window_row(shape, [=](size_t out, size_t tap, size_t in, size_t length) HWY_ATTR {
    const float* gradient = maps.output_gradient + out * channels;
    for (size_t i = 0; i < length; ++i) {
      add_products(gradient, maps.input + (in + i) * channels, channels,
                   maps.weight_gradient + (tap + i) * channels);
      if (maps.input_gradient == nullptr) continue;
      add_products(gradient, maps.weights + (tap + i) * channels, channels,
                   maps.input_gradient + (in + i) * channels);
    }
  });
}

}  // namespace
}  // namespace arsl::training::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arsl::training {

HWY_EXPORT(transform);
HWY_EXPORT(depthwise);
HWY_EXPORT(depthwise_gradients);

void transform_tile(const TileTransform& tile) { HWY_DYNAMIC_DISPATCH(transform)(tile); }

void add_depthwise(const Convolution& shape, const float* input, const float* weights, float* output) {
  HWY_DYNAMIC_DISPATCH(depthwise)(shape, input, weights, output);
}

void add_depthwise_gradients(const Convolution& shape, const Backward& maps) {
  HWY_DYNAMIC_DISPATCH(depthwise_gradients)(shape, maps);
}

}  // namespace arsl::training
#endif
