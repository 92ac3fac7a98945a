// He et al., "Deep Residual Learning for Image Recognition", with the stride on the 3×3 convolution.
#include "zoo/blocks.h"
#include "zoo/families.h"

namespace arsl {
namespace {

struct Layer {
  int channels;
  Window window;
};
using Branch = std::vector<Layer> (*)(int width, int stride);

NodeId residual(BackboneBuilder& net, NodeId x, const std::string& name, const std::vector<Layer>& branch,
                int stride) {
  NodeId shortcut = x;
  if (stride != 1 || net.channels(x) != branch.back().channels) {
    shortcut = net.conv(x, name + ".downsample.0", branch.back().channels, square(1, stride));
    shortcut = net.norm(shortcut, name + ".downsample.1");
  }
  for (size_t i = 1; i <= branch.size(); ++i) {
    x = net.conv(x, fmt::format("{}.conv{}", name, i), branch[i - 1].channels, branch[i - 1].window);
    x = net.norm(x, fmt::format("{}.bn{}", name, i), i < branch.size() ? Activation::relu : Activation::none);
  }
  return net.relu(net.add(shortcut, x));
}

Graph resnet(const Depths& depths, Branch branch) {
  BackboneBuilder net(pytorch_epsilon);
  NodeId x = net.norm(net.conv(net.picture(), "conv1", 64, square(7, 2)), "bn1", Activation::relu);
  x = net.max_pool(x, square(3, 2));
  for (int stage = 0; stage < 4; ++stage) {
    net.next_stage();
    for (int block = 0; block < depths[stage]; ++block) {
      const int stride = stage > 0 && block == 0 ? 2 : 1;
      x = residual(net, x, fmt::format("layer{}.{}", stage + 1, block), branch(64 << stage, stride), stride);
    }
  }
  return net.pooled(x);
}

}  // namespace

Graph basic_resnet(const Depths& depths) {
  return resnet(depths, [](int width, int stride) {
    return std::vector<Layer>{{width, square(3, stride)}, {width, square(3)}};
  });
}

Graph bottleneck_resnet(const Depths& depths) {
  return resnet(depths, [](int width, int stride) {
    return std::vector<Layer>{{width, square(1)}, {width, square(3, stride)}, {4 * width, square(1)}};
  });
}

}  // namespace arsl
