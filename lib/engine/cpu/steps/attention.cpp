// The steps that weigh a map's pixels: CBAM's spatial gate with the pool before it, and self-attention.
#include <cmath>

#include "engine/cpu/steps/panels.h"

namespace arsl::cpu {
namespace {

Pixelwise pixels_of(const Layer& layer, const Job& job) {
  return {job.in.at(job.rows.first), job.out.at(job.rows.first), job.rows.size() * layer.in.width,
          layer.in.channels};
}

class ChannelPool : public Step {
 public:
  ChannelPool(const Layer& layer, const Kernels& kernels) : layer_(layer), kernels_(kernels) {}

  Traits traits() const override { return {"pool"}; }
  void run(const Job& job) const override { kernels_.mean_and_max(pixels_of(layer_, job)); }

 private:
  const Layer& layer_;
  const Kernels& kernels_;
};

class PixelGate : public Step {
 public:
  PixelGate(const Layer& layer, const Kernels& kernels) : layer_(layer), kernels_(kernels) {}

  Traits traits() const override { return {"elementwise"}; }
  void run(const Job& job) const override {
    kernels_.gate(pixels_of(layer_, job), job.second.at(job.rows.first));
  }

 private:
  const Layer& layer_;
  const Kernels& kernels_;
};

// Two products for each head, with its keys and then its values packed as the weights. The scores exist for
// only a few queries at a time.
class Attention : public Step {
 public:
  Attention(const Layer& layer, const Kernels& kernels)
      : shape_(layer.out),
        kernels_(kernels),
        pixels_(static_cast<int>(shape_.pixels())),
        width_(shape_.channels / layer.node.groups),
        keys_(kernels, width_, pixels_),
        values_(kernels, pixels_, width_),
        zeros_(std::max(pixels_, width_) + slack) {}

  Traits traits() const override { return {"attention", Division::any_rows}; }

  void run(const Job& job) const override {
    for_each_picture(job.rows, shape_.height, [&](int picture, Range own) {
      for (int channel = 0; channel < shape_.channels; channel += width_) {
        const auto head = [&](const Map& map) {
          return Pixels{map.at(picture * shape_.height).data + channel, map.pixels.stride};
        };
        attend({head(job.in), head(job.second), head(job.third), head(job.out)},
               {own.first * shape_.width, own.end * shape_.width}, *job.scratch);
      }
    });
  }

 private:
  static constexpr int block_queries = 24;

  struct Head {
    Pixels query;
    Pixels key;
    Pixels value;
    Pixels output;
  };

  void pack(const Head& head, float* keys, float* values) const {
    for (int pixel = 0; pixel < pixels_; ++pixel) keys_.put(pixel, head.key[pixel], keys);
    for (int column = 0; column < width_; column += values_.width) {
      const Pixels panel{values + values_.offset(column), values_.width_at(column)};
      for (int pixel = 0; pixel < pixels_; ++pixel) {
        std::copy_n(head.value[pixel] + column, std::min(values_.width, width_ - column), panel[pixel]);
      }
    }
  }

  void multiply(Pixels input, int rows, const Panels& panels, const float* weights, Pixels output) const {
    std::array<int, block_queries> offsets{};
    for (int row = 0; row < rows; ++row) offsets[row] = static_cast<int>(row * input.stride);
    kernels_.multiply[static_cast<int>(Precision::f32)]({.input = input.data,
                                                         .offsets = offsets.data(),
                                                         .rows = rows,
                                                         .depth = panels.depth,
                                                         .weights = weights,
                                                         .panel_width = panels.width,
                                                         .columns = {0, panels.columns},
                                                         .output = output,
                                                         .bias = zeros_.data()});
  }

  void attend(const Head& head, Range queries, Scratch& scratch) const {
    float* keys = scratch.weights.at_least(keys_.size() + values_.size());
    float* values = keys + keys_.size();
    pack(head, keys, values);
    const Pixels scores{scratch.work.at_least(size_t{block_queries} * keys_.padded_columns),
                        keys_.padded_columns};
    for (int first = queries.first; first < queries.end; first += block_queries) {
      const int count = std::min(block_queries, queries.end - first);
      multiply({head.query[first], head.query.stride}, count, keys_, keys, scores);
      kernels_.softmax({scores, scores, count, pixels_}, 1 / std::sqrt(static_cast<float>(width_)));
      multiply(scores, count, values_, values, {head.output[first], head.output.stride});
    }
  }

  Shape shape_;
  const Kernels& kernels_;
  int pixels_;
  int width_;  // of a head
  Panels keys_;
  Panels values_;
  std::vector<float> zeros_;
};

}  // namespace

std::unique_ptr<Step> make_channel_pool(const Layer& layer, const Kernels& kernels) {
  return std::make_unique<ChannelPool>(layer, kernels);
}

std::unique_ptr<Step> make_pixel_gate(const Layer& layer, const Kernels& kernels) {
  return std::make_unique<PixelGate>(layer, kernels);
}

std::unique_ptr<Step> make_attention(const Layer& layer, const Kernels& kernels) {
  return std::make_unique<Attention>(layer, kernels);
}

}  // namespace arsl::cpu
