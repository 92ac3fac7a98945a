#include "convolution/convolution.h"

#include "convolution/depthwise.h"
#include "convolution/kernels.h"
#include "convolution/products.h"
#include "convolution/winograd.h"
#include "core/parallel.h"

namespace arsl::training {
namespace {

constexpr size_t unfolded_floats_at_once = 1 << 20;

bool is_pointwise(const Convolution& shape) { return shape.taps() == 1 && shape.window.stride == 1; }

Products products_of(const Convolution& shape, size_t pictures) {
  return {static_cast<int64_t>(pictures * shape.output.pixels()),
          static_cast<int64_t>(shape.taps() * shape.input.channels), shape.output.channels};
}

// Each window as a row, for a group of pictures, which makes the convolution one matrix product.
class Unfolded {
 public:
  explicit Unfolded(const Convolution& shape)
      : shape_(shape),
        depth_(shape.taps() * shape.input.channels),
        size_(depth_ * shape.output.pixels()),
        group_(std::clamp<size_t>(unfolded_floats_at_once / size_, 1, shape.pictures)),
        rows_(scratch(group_ * size_)) {}

  void forward(const float* input, const float* weights, float* output) const {
    for (size_t first = 0; first < shape_.pictures; first += group_) {
      unfold(input, first);
      products_of(shape_, pictures_from(first))
          .outputs(rows_.get(), weights, output + first * shape_.output.size());
    }
  }

  void backward(const Backward& maps) const {
    for (size_t first = 0; first < shape_.pictures; first += group_) {
      const Products products = products_of(shape_, pictures_from(first));
      const float* gradient = maps.output_gradient + first * shape_.output.size();
      unfold(maps.input, first);
      products.weight_gradients(gradient, rows_.get(), first > 0, maps.weight_gradient);
      if (maps.input_gradient == nullptr) continue;
      products.input_gradients(gradient, maps.weights, rows_.get());
      fold(maps.input_gradient, first);
    }
  }

 private:
  size_t pictures_from(size_t first) const { return std::min(group_, shape_.pictures - first); }

  void unfold(const float* input, size_t first) const {
    const size_t channels = shape_.input.channels;
    parallel_for(pictures_from(first), [&](size_t picture) {
      const float* map = input + (first + picture) * shape_.input.size();
      float* rows = &rows_[picture * size_];
      std::fill_n(rows, size_, 0.0F);
      for_each_window_row(shape_, [&](size_t out, size_t tap, size_t in, size_t length) {
        std::copy_n(map + in * channels, length * channels, rows + out * depth_ + tap * channels);
      });
    });
  }

  void fold(float* gradient, size_t first) const {
    const size_t channels = shape_.input.channels;
    parallel_for(pictures_from(first), [&](size_t picture) {
      float* map = gradient + (first + picture) * shape_.input.size();
      const float* rows = &rows_[picture * size_];
      std::fill_n(map, shape_.input.size(), 0.0F);
      for_each_window_row(shape_, [&](size_t out, size_t tap, size_t in, size_t length) {
        float* to = map + in * channels;
        const float* from = rows + out * depth_ + tap * channels;
#pragma omp simd
        for (size_t i = 0; i < length * channels; ++i) to[i] += from[i];
      });
    });
  }

  const Convolution& shape_;
  size_t depth_;
  size_t size_;   // of one picture's rows
  size_t group_;  // pictures at once
  hwy::AlignedFreeUniquePtr<float[]> rows_;
};

}  // namespace

void convolve(const Convolution& shape, const float* input, const float* weights, float* output) {
  if (shape.depthwise) {
    convolve_depthwise(shape, input, weights, output);
  } else if (is_pointwise(shape)) {
    products_of(shape, shape.pictures).outputs(input, weights, output);
  } else if (winograd_tile(shape) > 0) {
    convolve_winograd(shape, input, weights, output);
  } else {
    Unfolded(shape).forward(input, weights, output);
  }
}

void convolve_backward(const Convolution& shape, const Backward& maps) {
  if (shape.depthwise) {
    convolve_depthwise_backward(shape, maps);
  } else if (is_pointwise(shape)) {
    const Products products = products_of(shape, shape.pictures);
    products.weight_gradients(maps.output_gradient, maps.input, false, maps.weight_gradient);
    if (maps.input_gradient != nullptr)
      products.input_gradients(maps.output_gradient, maps.weights, maps.input_gradient);
  } else if (winograd_tile(shape) > 0) {
    convolve_winograd_backward(shape, maps);
  } else {
    Unfolded(shape).backward(maps);
  }
}

}  // namespace arsl::training
