#include "engine/cpu/steps/step.h"

#include <algorithm>

#include "core/parallel.h"
#include "engine/cpu/quantise.h"

namespace arsl::cpu {
namespace {

// Costs are in f32 multiply-adds for one picture. Fetching a weight costs about as much as using it twice.
constexpr double fetch_cost = 2;
constexpr double transform_cost = 12;  // of one channel of one of Winograd's points
constexpr double conversion_cost = 8;  // of one input value

double direct_cost(const Layer& layer, const Kernels& kernels, Precision precision) {
  const int per_word = values_per_word(precision);
  const double speed = precision == Precision::int8 && !kernels.vnni ? 2 : per_word;
  const double weights = 1.0 * layer.taps() * round_up(layer.in.channels, per_word) * layer.out.channels;
  const double conversion = per_word > 1 ? conversion_cost * static_cast<double>(layer.in.size()) : 0;
  return weights * (static_cast<double>(layer.out.pixels()) / speed + fetch_cost / per_word) + conversion;
}

double winograd_cost(const Layer& layer, int points) {
  const Window& window = layer.node.window;
  const int longest = std::max(window.height, window.width);
  const auto suits = [](int taps) { return taps % 2 == 1; };
  if (window.stride > 1 || longest == 1 || longest >= points || !suits(window.height) ||
      !suits(window.width) || layer.in.channels < 16) {
    return std::numeric_limits<double>::infinity();
  }
  const Tiling down = tiling_of(window.height, layer.out.height, points);
  const Tiling across = tiling_of(window.width, layer.out.width, points);
  const double tiles = down.tiles * across.tiles;
  const double products = (tiles + fetch_cost) * layer.in.channels * layer.out.channels;
  return down.points * across.points *
         (products + tiles * transform_cost * (layer.in.channels + layer.out.channels));
}

bool is_depthwise(const Layer& layer) {
  const Window& window = layer.node.window;
  const bool size_suits = window.height == 3 || window.height == 5 || window.height == 7;
  return layer.node.groups == layer.in.channels && layer.node.groups == layer.out.channels &&
         layer.node.inputs.size() == 1 && window.height == window.width && size_suits && window.stride <= 2 &&
         layer.after.activation != Activation::silu;
}

// Short sums gain little from fewer bits. The picture's own layer loses more than all the others together.
bool worth_narrowing(const Layer& layer) {
  return can_narrow(layer.node) && layer.in.channels >= 16 && layer.in.channels * layer.taps() > 32;
}

class Chooser {
 public:
  Chooser(const Network& network, const Kernels& kernels, Precision precision)
      : network_(network), kernels_(kernels), precision_(precision) {}

  std::unique_ptr<Step> step_for(const Layer& layer) const {
    switch (layer.node.op) {
      case Op::input:
        return make_input(layer, network_.graph.normalisation);
      case Op::conv:
      case Op::dense:
        return convolution(layer);
      case Op::max_pool:
      case Op::avg_pool:
      case Op::global_pool:
      case Op::global_max_pool:
        return make_pool(layer, kernels_);
      case Op::pad:
        return make_pad(layer);
      case Op::upsample:
        return make_upsample(layer);
      case Op::channel_pool:
        return make_channel_pool(layer, kernels_);
      case Op::attention:
        return make_attention(layer, kernels_);
      case Op::multiply:
        return layer.second.channels == layer.out.channels ? make_elementwise(layer, kernels_)
                                                           : make_pixel_gate(layer, kernels_);
      default:
        return make_elementwise(layer, kernels_);
    }
  }

 private:
  std::unique_ptr<Step> convolution(const Layer& layer) const {
    if (is_depthwise(layer)) return make_depthwise(layer, kernels_);
    if (layer.node.groups > 1) return make_onednn(layer, kernels_);
    const Tensor* ranges = precision_ == Precision::int8 ? find_ranges(network_.weights, layer) : nullptr;
    const bool narrows = worth_narrowing(layer) && (precision_ != Precision::int8 || ranges != nullptr);
    const Precision precision = narrows ? precision_ : Precision::f32;
    const int points = std::ranges::min({4, 6, 8}, {}, [&](int n) { return winograd_cost(layer, n); });
    if (winograd_cost(layer, points) < direct_cost(layer, kernels_, precision))
      return make_winograd(layer, kernels_, points);
    return make_direct(layer, kernels_, precision, ranges);
  }

  const Network& network_;
  const Kernels& kernels_;
  Precision precision_;
};

}  // namespace

Clamp clamp_of(Activation activation) {
  if (activation == Activation::relu6) return {0, 6};
  return activation == Activation::relu ? Clamp{.low = 0} : Clamp{};
}

void activate(const Kernels& kernels, Activation activation, Pixels output, int pixels, Range channels) {
  if (activation == Activation::silu)
    kernels.silu({output.data + channels.first, output.stride}, pixels, channels.size());
}

Range rows_under(const Layer& layer, Range rows) {
  const Window& window = layer.node.window;
  const int top = layer.padding().top + layer.node.border.top;
  return {rows.first * window.stride - top, (rows.end - 1) * window.stride - top + window.height};
}

Range clip(Range range, int extent) {
  return {std::clamp(range.first, 0, extent), std::clamp(range.end, 0, extent)};
}

Tiling tiling_of(int taps, int extent, int points) {
  if (taps == 1) points = 1;
  const int outputs = points - taps + 1;
  return {points, outputs, divide_up(extent, outputs)};
}

std::vector<std::unique_ptr<Step>> make_steps(const std::vector<Layer>& layers, const Network& network,
                                              const Kernels& kernels, Precision precision) {
  const Chooser chooser(network, kernels, precision);
  std::vector<std::unique_ptr<Step>> steps(layers.size());
  parallel_for(layers.size(), [&](size_t index) {
    const size_t from_end = layers.size() - 1 - index;  // the largest weights come last
    steps[from_end] = chooser.step_for(layers[from_end]);
  });
  return steps;
}

}  // namespace arsl::cpu
