// Huang et al., "Densely Connected Convolutional Networks".
#include "zoo/blocks.h"
#include "zoo/families.h"

namespace arsl {
namespace {

constexpr int growth = 32;

NodeId dense_layer(BackboneBuilder& net, NodeId x, const std::string& name) {
  NodeId y = net.conv(net.norm(x, name + ".norm1", Activation::relu), name + ".conv1", 4 * growth, square(1));
  y = net.conv(net.norm(y, name + ".norm2", Activation::relu), name + ".conv2", growth, square(3));
  return net.concat({x, y});
}

NodeId transition(BackboneBuilder& net, NodeId x, const std::string& name) {
  x = net.norm(x, name + ".norm", Activation::relu);
  x = net.conv(x, name + ".conv", net.channels(x) / 2, square(1));
  return net.avg_pool(x, square(2, 2, Padding::valid), true);
}

}  // namespace

Graph densenet(const Depths& depths) {
  BackboneBuilder net(pytorch_epsilon);
  NodeId x = net.conv(net.picture(), "features.conv0", 2 * growth, square(7, 2));
  x = net.max_pool(net.norm(x, "features.norm0", Activation::relu), square(3, 2));
  for (int stage = 1; stage <= 4; ++stage) {
    net.next_stage();
    for (int layer = 1; layer <= depths[stage - 1]; ++layer) {
      x = dense_layer(net, x, fmt::format("features.denseblock{}.denselayer{}", stage, layer));
    }
    if (stage < 4) x = transition(net, x, fmt::format("features.transition{}", stage));
  }
  return net.pooled(net.norm(x, "features.norm5", Activation::relu));
}

}  // namespace arsl
