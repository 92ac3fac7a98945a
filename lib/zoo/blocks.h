// The layers that every family is made of.
#pragma once

#include <fmt/format.h>

#include "graph/builder.h"

namespace arsl {

// Batch norm's default epsilon in the framework that trained the checkpoint.
constexpr float pytorch_epsilon = 1e-5F;
constexpr float tensorflow_epsilon = 1e-3F;

// Writes a backbone: a picture, the stages "stem", "stage1", "stage2" and so on, then the pooled features.
class BackboneBuilder : public GraphBuilder {
 public:
  explicit BackboneBuilder(float epsilon) : epsilon_(epsilon) { stage("stem"); }

  NodeId picture() { return input(3); }
  void next_stage() { stage(fmt::format("stage{}", ++stages_)); }
  Graph pooled(NodeId x) { return finish({global_pool(x)}); }

  NodeId norm(NodeId x, std::string name, Activation then = Activation::none) {
    return activation(batch_norm(x, std::move(name), epsilon_), then);
  }

  // NAME.conv, then NAME.bn.
  NodeId conv_norm(NodeId x, const std::string& name, int channels, Window window,
                   Activation then = Activation::none) {
    return norm(conv(x, name + ".conv", channels, window), name + ".bn", then);
  }

  // A depthwise convolution, then a 1×1 one with nothing between them.
  NodeId separable(NodeId x, const std::string& name, int channels, Window window) {
    return conv(depthwise(x, name + ".depthwise_conv2d", window), name + ".pointwise_conv2d", channels,
                square(1));
  }

 private:
  float epsilon_;
  int stages_ = 0;
};

}  // namespace arsl
