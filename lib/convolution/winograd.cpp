#include "convolution/winograd.h"

#include "convolution/kernels.h"
#include "convolution/products.h"
#include "core/parallel.h"

namespace arsl::training {
namespace {

// Enough rows for an efficient product, and few enough that the points stay in cache.
constexpr size_t tiles_at_once = 256;

size_t tiles_along(int extent, int outputs) { return (extent + outputs - 1) / outputs; }

// A matrix for each point.
class Points {
 public:
  Points(size_t points, size_t rows, size_t channels)
      : channels_(channels), stride_(rows * channels + skew), values_(scratch(points * stride_)) {}

  float* at(size_t point, size_t row = 0) const { return &values_[point * stride_ + row * channels_]; }

 private:
  static constexpr size_t skew = 80;  // keeps the points of one tile out of one cache set
  size_t channels_;
  size_t stride_;
  hwy::AlignedFreeUniquePtr<float[]> values_;
};

class Winograd {
 public:
  explicit Winograd(const Convolution& shape)
      : shape_(shape),
        outputs_(winograd_tile(shape)),
        points_((outputs_ + 2) * (outputs_ + 2)),
        across_(tiles_along(shape.output.width, outputs_)),
        tiles_(across_ * tiles_along(shape.output.height, outputs_)),
        group_(std::min(shape.pictures, (tiles_at_once + tiles_ - 1) / tiles_)),
        inputs_(points_, group_ * tiles_, shape.input.channels),
        results_(points_, group_ * tiles_, shape.output.channels),
        weights_(points_, shape.output.channels, shape.input.channels) {}

  void forward(const float* input, const float* weights, float* output) const {
    move_weights(weights, nullptr, weights_);
    for (size_t first = 0; first < shape_.pictures; first += group_) {
      const Products products = products_from(first);
      move_maps(Tile::input, input, nullptr, first);
      parallel_for(points_,
                   [&](size_t p) { products.outputs(inputs_.at(p), weights_.at(p), results_.at(p)); });
      move_maps(Tile::output, nullptr, output, first);
    }
  }

  void backward(const Backward& maps) const {
    const Points gradients(points_, shape_.output.channels, shape_.input.channels);
    if (maps.input_gradient != nullptr) move_weights(maps.weights, nullptr, weights_);
    for (size_t first = 0; first < shape_.pictures; first += group_) {
      const Products products = products_from(first);
      move_maps(Tile::input, maps.input, nullptr, first);
      move_maps(Tile::output, maps.output_gradient, nullptr, first);
      parallel_for(points_, [&](size_t p) {
        products.weight_gradients(results_.at(p), inputs_.at(p), first > 0, gradients.at(p));
        if (maps.input_gradient != nullptr)
          products.input_gradients(results_.at(p), weights_.at(p), inputs_.at(p));
      });
      if (maps.input_gradient != nullptr) move_maps(Tile::input, nullptr, maps.input_gradient, first);
    }
    move_weights(nullptr, maps.weight_gradient, gradients);
  }

 private:
  size_t pictures_from(size_t first) const { return std::min(group_, shape_.pictures - first); }

  Products products_from(size_t first) const {
    return {static_cast<int64_t>(pictures_from(first) * tiles_), shape_.input.channels,
            shape_.output.channels};
  }

  void transform(TileTransform& tile, const Points& points, size_t row) const {
    for (size_t p = 0; p < points_; ++p) {
      if (tile.to_points) tile.to[p] = points.at(p, row);
      if (!tile.to_points) tile.from[p] = points.at(p, row);
    }
    transform_tile(tile);
  }

  // From `source` to the points, or if it is null, from the points to `target`.
  void move_weights(const float* source, float* target, const Points& points) const {
    const size_t channels = shape_.input.channels;
    constexpr size_t taps = 9;
    constexpr size_t together = winograd_channel_multiple;
    parallel_for(shape_.output.channels / together, [&](size_t block) {
      TileTransform tile{outputs_, Tile::weights, source != nullptr, shape_.input.channels};
      for (size_t row = block * together; row < (block + 1) * together; ++row) {
        for (size_t tap = 0; tap < taps; ++tap) {
          if (tile.to_points) tile.from[tap] = source + (row * taps + tap) * channels;
          if (!tile.to_points) tile.to[tap] = target + (row * taps + tap) * channels;
        }
        transform(tile, points, row);
      }
    });
  }

  // Likewise, for the group of pictures that starts at `first`.
  void move_maps(Tile kind, const float* source, float* target, size_t first) const {
    const bool is_input = kind == Tile::input;
    const Shape& map = is_input ? shape_.input : shape_.output;
    const Border padding = is_input ? shape_.padding : Border{};
    const int side = is_input ? outputs_ + 2 : outputs_;
    parallel_for(pictures_from(first), [&](size_t picture) {
      const size_t start = (first + picture) * map.size();
      std::vector<float> outside(map.channels);  // zeros to read, or a place to write in vain
      TileTransform tile{outputs_, kind, source != nullptr, map.channels};
      if (is_input && !tile.to_points) std::fill_n(target + start, map.size(), 0.0F);
      for (size_t index = 0; index < tiles_; ++index) {
        const int top = static_cast<int>(index / across_) * outputs_ - padding.top;
        const int left = static_cast<int>(index % across_) * outputs_ - padding.left;
        for (int y = top, i = 0; y < top + side; ++y) {
          for (int x = left; x < left + side; ++x, ++i) {
            const bool inside = y >= 0 && y < map.height && x >= 0 && x < map.width;
            const size_t offset = start + static_cast<size_t>(y * map.width + x) * map.channels;
            if (tile.to_points) tile.from[i] = inside ? source + offset : outside.data();
            if (!tile.to_points) tile.to[i] = inside ? target + offset : outside.data();
          }
        }
        transform(tile, is_input ? inputs_ : results_, picture * tiles_ + index);
      }
    });
  }

  const Convolution& shape_;
  int outputs_;
  size_t points_;
  size_t across_;
  size_t tiles_;  // in a picture
  size_t group_;  // pictures at once
  Points inputs_;
  Points results_;
  Points weights_;
};

}  // namespace

int winograd_tile(const Convolution& shape) {
  const Window& window = shape.window;
  if (shape.depthwise || window.height != 3 || window.width != 3 || window.stride != 1 ||
      shape.input.channels % winograd_channel_multiple != 0 ||
      shape.output.channels % winograd_channel_multiple != 0) {
    return 0;
  }
  return std::ranges::min({0, 2, 4}, {}, [&](int outputs) {
    if (outputs == 0) return 9 * shape.output.pixels();
    return tiles_along(shape.output.height, outputs) * tiles_along(shape.output.width, outputs) *
           (outputs + 2) * (outputs + 2);
  });
}

void convolve_winograd(const Convolution& shape, const float* input, const float* weights, float* output) {
  Winograd(shape).forward(input, weights, output);
}

void convolve_winograd_backward(const Convolution& shape, const Backward& maps) {
  Winograd(shape).backward(maps);
}

}  // namespace arsl::training
