// A convolution as one product. Its rows point into the input, or into a padded and converted copy of a few
// of its rows, so windows are never unfolded.
#include <hwy/base.h>

#include <optional>

#include "engine/cpu/quantise.h"
#include "engine/cpu/steps/panels.h"

namespace arsl::cpu {
namespace {

constexpr int block_words = 40 << 10;  // of input: it is read once for each panel, so it must stay in L2
constexpr int fewest_block_pixels = 64;
constexpr int most_block_pixels = 256;

class Direct : public Step {
 public:
  Direct(const Layer& layer, const Kernels& kernels, Precision precision, const Tensor* ranges)
      : layer_(layer),
        kernels_(kernels),
        precision_(precision),
        padding_(layer.padding()),
        words_(divide_up(layer.in.channels, values_per_word(precision))),
        padded_width_(padding_.left + layer.in.width + padding_.right),
        unconverted_(precision == Precision::f32 && layer.before == ChannelMap::identity(layer.in.channels)),
        in_place_(unconverted_ && layer.taps() == 1),
        panels_(kernels, layer.taps() * words_, layer.out.channels),
        weights_(panels_.size()),
        input_scale_(with_slack(layer.before.scale)),
        input_shift_(with_slack(layer.before.shift)),
        blank_(words_),
        bias_(with_slack(layer.after.shift)),
        scale_(bias_.size()) {
    std::optional<Quantiser> quantiser;
    if (precision == Precision::int8) {
      quantiser.emplace(layer, *ranges, kernels.vnni);
      quantiser->encode_inputs(input_scale_, input_shift_, reinterpret_cast<uint8_t*>(blank_.data()));
    }
    pack(quantiser);
  }

  Traits traits() const override {
    return {"direct " + name_of(precision_), Division::rows, panels_.size(),
            static_cast<int>(layer_.out.pixels())};
  }

  void run(const Job& job) const override {
    const int stride = layer_.node.window.stride;
    const int pixels = std::clamp(block_words / (words_ * stride), fewest_block_pixels, most_block_pixels);
    const int blocks = divide_up(job.rows.size(), divide_up(pixels, layer_.out.width));
    for (int block = 0; block < blocks; ++block) run_block(job, Share{block, blocks}.of(job.rows));
  }

 private:
  void pack(const std::optional<Quantiser>& quantiser) {
    std::vector<float> filter(static_cast<size_t>(panels_.depth) * values_per_word(precision_));
    std::vector<hwy::bfloat16_t> halves(filter.size());
    std::vector<int8_t> bytes(filter.size());
    for (int column = 0; column < panels_.columns; ++column) {
      read_filter(layer_, column, filter);
      const void* words = filter.data();
      if (precision_ == Precision::bf16) {
        std::ranges::transform(filter, halves.begin(), hwy::BF16FromF32);
        words = halves.data();
      } else if (quantiser) {
        const Quantiser::Decoding decoding = quantiser->encode(filter, bytes);
        scale_[column] = decoding.scale;
        bias_[column] += decoding.shift;
        words = bytes.data();
      }
      panels_.put(column, words, weights_.data());
    }
  }

  float* pad(int pixels, float* to) const {
    for (int pixel = 0; pixel < pixels; ++pixel) to = std::ranges::copy(blank_, to).out;
    return to;
  }

  // Copies these rows of a picture, which may lie in the padding, and returns where they end.
  float* stage(const Map& in, int picture, Range rows, float* to) const {
    Conversion conversion{.pixels = layer_.in.width,
                          .channels = layer_.in.channels,
                          .scale = input_scale_.data(),
                          .shift = input_shift_.data(),
                          .floor = clamp_of(layer_.before.activation).low};
    for (int y = rows.first; y < rows.end; ++y) {
      if (y < 0 || y >= layer_.in.height) {
        to = pad(padded_width_, to);
        continue;
      }
      conversion.input = in.at(picture * layer_.in.height + y);
      conversion.output = {pad(padding_.left, to), words_};
      if (unconverted_ && in.pixels.stride == words_) {
        std::copy_n(conversion.input.data, layer_.in.width * words_, conversion.output.data);
      } else {
        kernels_.convert[static_cast<int>(precision_)](conversion);
      }
      to = pad(padding_.right, conversion.output[layer_.in.width]);
    }
    return to;
  }

  // Returns the product's input, and leaves where each window starts in the scratch's offsets.
  const float* gather(const Job& job, Range rows) const {
    const Window& window = layer_.node.window;
    const size_t most_rows = static_cast<size_t>(rows.size()) * std::max(window.stride, window.height);
    float* const input = in_place_ ? job.in
                                         .at(rows.first / layer_.out.height * layer_.in.height +
                                             rows.first % layer_.out.height * window.stride)
                                         .data
                                   : job.scratch->input.at_least(most_rows * padded_width_ * words_);
    const ptrdiff_t step = (in_place_ ? job.in.pixels.stride : words_) * window.stride;
    job.scratch->offsets.resize(static_cast<size_t>(rows.size()) * layer_.out.width);
    int* offset = job.scratch->offsets.data();
    float* free = input;
    for_each_picture(rows, layer_.out.height, [&](int picture, Range own) {
      const Range under = rows_under(layer_, own);
      const ptrdiff_t start =
          (in_place_ ? job.in.at(picture * layer_.in.height + under.first).data : free) - input;
      if (!in_place_) free = stage(job.in, picture, under, free);
      for (int y = 0; y < own.size(); ++y) {
        for (int x = 0, width = layer_.out.width; x < width; ++x) {
          *offset++ = static_cast<int>(start + (y * padded_width_ + x) * step);
        }
      }
    });
    return input;
  }

  void run_block(const Job& job, Range rows) const {
    const float* input = gather(job, rows);
    const Range columns = panels_.columns_of(job.columns);
    kernels_.multiply[static_cast<int>(precision_)](
        {.input = input,
         .offsets = job.scratch->offsets.data(),
         .rows = rows.size() * layer_.out.width,
         .segments = layer_.node.window.height,
         .segment_stride = padded_width_ * words_,
         .depth = layer_.node.window.width * words_,
         .weights = weights_.data() + panels_.offset(columns.first),
         .panel_width = panels_.width,
         .columns = columns,
         .output = job.out.at(rows.first),
         .scale = scale_.data(),
         .bias = bias_.data(),
         .residual = job.second.at(rows.first),
         .clamp = clamp_of(layer_.after.activation)});
    activate(kernels_, layer_.after.activation, job.out.at(rows.first), rows.size() * layer_.out.width,
             columns);
  }

  const Layer& layer_;
  const Kernels& kernels_;
  Precision precision_;
  Border padding_;
  int words_;  // in one pixel of the product's input
  int padded_width_;
  bool unconverted_;  // the product reads the input's own values
  bool in_place_;     // the input needs no copy
  Panels panels_;
  Floats weights_;

  std::vector<float> input_scale_;
  std::vector<float> input_shift_;
  std::vector<float> blank_;  // a pixel of padding
  std::vector<float> bias_;
  std::vector<float> scale_;
};

}  // namespace

std::unique_ptr<Step> make_direct(const Layer& layer, const Kernels& kernels, Precision precision,
                                  const Tensor* ranges) {
  return std::make_unique<Direct>(layer, kernels, precision, ranges);
}

}  // namespace arsl::cpu
