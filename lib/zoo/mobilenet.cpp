// MobileNet (Howard et al.), MobileNetV2 (Sandler et al.), and EfficientNet and its V2 (Tan and Le): one
// skeleton with different blocks.
#include <cmath>

#include "zoo/blocks.h"
#include "zoo/families.h"

namespace arsl {
namespace {

enum class Block {
  plain,      // one full convolution
  separable,  // depthwise, then 1×1 and an activation; never residual
  inverted,   // 1×1 expansion (unless by 1), depthwise, linear 1×1
  fused,      // a full convolution expands, then a linear 1×1
};

struct Stage {
  Block block;
  int repeats;
  int kernel;
  int stride;
  int expansion;
  int channels;
};

struct Style {
  Activation activation;
  Padding padding;
  float epsilon;
  bool squeezes;  // squeeze-and-excitation in inverted blocks
};
constexpr Style mobile_style{Activation::relu6, Padding::symmetric, pytorch_epsilon, false};
constexpr Style efficient_style{Activation::silu, Padding::same, tensorflow_epsilon, true};

class MobileBuilder : public BackboneBuilder {
 public:
  explicit MobileBuilder(const Style& style) : BackboneBuilder(style.epsilon), style_(style) {}

  // With no head channels, the last block gives the features.
  Graph describe(int stem_channels, const std::vector<Stage>& stages, int head_channels) {
    NodeId x = conv(picture(), "conv_stem", stem_channels, square(3, 2, style_.padding));
    x = norm(x, "bn1", style_.activation);
    for (size_t index = 0; index < stages.size(); ++index) {
      next_stage();
      const Stage& stage = stages[index];
      for (int repeat = 0; repeat < stage.repeats; ++repeat) {
        const Window window = square(stage.kernel, repeat == 0 ? stage.stride : 1, style_.padding);
        const NodeId y = branch(x, fmt::format("blocks.{}.{}.", index, repeat), stage, window);
        const bool residual =
            stage.block != Block::separable && window.stride == 1 && channels(x) == channels(y);
        x = residual ? add(x, y) : y;
      }
    }
    if (head_channels > 0) x = norm(conv(x, "conv_head", head_channels, square(1)), "bn2", style_.activation);
    return pooled(x);
  }

 private:
  NodeId branch(NodeId x, const std::string& prefix, const Stage& stage, const Window& window) {
    int norms = 0;
    const auto normed = [&](NodeId y) { return norm(y, fmt::format("{}bn{}", prefix, ++norms)); };
    const auto activated = [&](NodeId y) { return activation(normed(y), style_.activation); };
    if (stage.block == Block::plain) return activated(conv(x, prefix + "conv", stage.channels, window));

    const int inputs = channels(x);
    const bool expands = stage.expansion > 1;
    if (stage.block == Block::fused) {
      x = activated(conv(x, prefix + "conv_exp", inputs * stage.expansion, window));
    } else {
      if (expands) x = activated(conv(x, prefix + "conv_pw", inputs * stage.expansion, square(1)));
      x = activated(depthwise(x, prefix + "conv_dw", window));
      if (style_.squeezes) x = squeeze_and_excite(x, prefix + "se.", inputs / 4);
    }
    x = conv(x, prefix + (expands ? "conv_pwl" : "conv_pw"), stage.channels, square(1));
    return stage.block == Block::separable ? activated(x) : normed(x);
  }

  NodeId squeeze_and_excite(NodeId x, const std::string& prefix, int squeezed) {
    NodeId gate = conv(global_pool(x), prefix + "conv_reduce", squeezed, square(1), {.bias = true});
    gate = activation(gate, style_.activation);
    gate = conv(gate, prefix + "conv_expand", channels(x), square(1), {.bias = true});
    return multiply(x, activation(gate, Activation::sigmoid));
  }

  Style style_;
};

// The nearest multiple of 8 that is at most a tenth too small.
int widened(int channels, double width) {
  const double exact = channels * width;
  const int rounded = static_cast<int>(std::lround(exact / 8)) * 8;
  return rounded < 0.9 * exact ? rounded + 8 : rounded;
}

Graph scaled_efficientnet(std::vector<Stage> stages, double width, double depth) {
  for (Stage& stage : stages) {
    stage.repeats = static_cast<int>(std::ceil(stage.repeats * depth));
    stage.channels = widened(stage.channels, width);
  }
  return MobileBuilder(efficient_style).describe(widened(32, width), stages, widened(1280, width));
}

}  // namespace

Graph mobilenet_v1() {
  const std::vector<Stage> stages = {{Block::separable, 1, 3, 1, 1, 64},
                                     {Block::separable, 2, 3, 2, 1, 128},
                                     {Block::separable, 2, 3, 2, 1, 256},
                                     {Block::separable, 6, 3, 2, 1, 512},
                                     {Block::separable, 2, 3, 2, 1, 1024}};
  return MobileBuilder(mobile_style).describe(32, stages, 0);
}

Graph mobilenet_v2() {
  const std::vector<Stage> stages = {{Block::inverted, 1, 3, 1, 1, 16}, {Block::inverted, 2, 3, 2, 6, 24},
                                     {Block::inverted, 3, 3, 2, 6, 32}, {Block::inverted, 4, 3, 2, 6, 64},
                                     {Block::inverted, 3, 3, 1, 6, 96}, {Block::inverted, 3, 3, 2, 6, 160},
                                     {Block::inverted, 1, 3, 1, 6, 320}};
  return MobileBuilder(mobile_style).describe(32, stages, 1280);
}

Graph efficientnet(double width, double depth) {
  const std::vector<Stage> stages = {{Block::inverted, 1, 3, 1, 1, 16},  {Block::inverted, 2, 3, 2, 6, 24},
                                     {Block::inverted, 2, 5, 2, 6, 40},  {Block::inverted, 3, 3, 2, 6, 80},
                                     {Block::inverted, 3, 5, 1, 6, 112}, {Block::inverted, 4, 5, 2, 6, 192},
                                     {Block::inverted, 1, 3, 1, 6, 320}};
  return scaled_efficientnet(stages, width, depth);
}

Graph efficientnet_v2(double depth) {
  const std::vector<Stage> stages = {{Block::plain, 1, 3, 1, 1, 16},     {Block::fused, 2, 3, 2, 4, 32},
                                     {Block::fused, 2, 3, 2, 4, 48},     {Block::inverted, 3, 3, 2, 4, 96},
                                     {Block::inverted, 5, 3, 1, 6, 112}, {Block::inverted, 8, 3, 2, 6, 192}};
  return scaled_efficientnet(stages, 1, depth);
}

}  // namespace arsl
