#include "convolution/convolution.h"

#include "convolution/kernels.h"
#include "convolution/products.h"
#include "convolution/winograd.h"
#include "core/parallel.h"

namespace arsl::training {
namespace {

constexpr size_t unfolded_floats_at_once = 1 << 20;

size_t taps_of(const Convolution& shape) {
  return static_cast<size_t>(shape.window.height) * shape.window.width;
}

bool is_pointwise(const Convolution& shape) { return taps_of(shape) == 1 && shape.window.stride == 1; }

Products products_of(const Convolution& shape, size_t pictures) {
  return {static_cast<int64_t>(pictures * shape.output.pixels()),
          static_cast<int64_t>(taps_of(shape) * shape.input.channels), shape.output.channels};
}

// Each window as a row, for a group of pictures, which makes the convolution one matrix product.
class Unfolded {
 public:
  explicit Unfolded(const Convolution& shape)
      : shape_(shape),
        depth_(taps_of(shape) * shape.input.channels),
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

std::vector<float> weights_by_tap(const Convolution& shape, const float* weights) {
  const size_t taps = taps_of(shape);
  const size_t channels = shape.input.channels;
  std::vector<float> by_tap(taps * channels);
  for (size_t c = 0; c < channels; ++c) {
    for (size_t tap = 0; tap < taps; ++tap) by_tap[tap * channels + c] = weights[c * taps + tap];
  }
  return by_tap;
}

void convolve_depthwise(const Convolution& shape, const float* input, const float* weights, float* output) {
  const std::vector<float> by_tap = weights_by_tap(shape, weights);
  parallel_for(shape.pictures, [&](size_t picture) {
    float* map = output + picture * shape.output.size();
    std::fill_n(map, shape.output.size(), 0.0F);
    add_depthwise(shape, input + picture * shape.input.size(), by_tap.data(), map);
  });
}

// Each share of the batch has its own sum, so the order of additions does not depend on timing.
void convolve_depthwise_backward(const Convolution& shape, const Backward& maps) {
  const std::vector<float> by_tap = weights_by_tap(shape, maps.weights);
  std::vector sums(std::min<size_t>(thread_count(), shape.pictures), std::vector<float>(by_tap.size()));
  parallel_for(sums.size(), [&](size_t share) {
    for (size_t picture = share; picture < shape.pictures; picture += sums.size()) {
      const size_t start = picture * shape.input.size();
      float* gradient = maps.input_gradient == nullptr ? nullptr : maps.input_gradient + start;
      if (gradient != nullptr) std::fill_n(gradient, shape.input.size(), 0.0F);
      add_depthwise_gradients(
          shape, {maps.input + start, by_tap.data(), maps.output_gradient + picture * shape.output.size(),
                  gradient, sums[share].data()});
    }
  });
  const size_t taps = taps_of(shape);
  const size_t channels = shape.input.channels;
  for (size_t c = 0; c < channels; ++c) {
    for (size_t tap = 0; tap < taps; ++tap) {
      float& total = maps.weight_gradient[c * taps + tap] = 0;
      for (const std::vector<float>& sum : sums) total += sum[tap * channels + c];
    }
  }
}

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
