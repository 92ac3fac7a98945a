// Chollet, "Xception: Deep Learning with Depthwise Separable Convolutions", as Keras builds it.
#include "zoo/blocks.h"
#include "zoo/families.h"

namespace arsl {
namespace {

// Separable convolutions with a ReLU between each two.
NodeId separables(BackboneBuilder& net, NodeId x, int block, const std::vector<int>& widths) {
  for (size_t i = 0; i < widths.size(); ++i) {
    const std::string name = fmt::format("block{}.sepconv{}", block, i + 1);
    x = net.norm(net.separable(i == 0 ? x : net.relu(x), name, widths[i], square(3)), name + ".bn");
  }
  return x;
}

NodeId reduction(BackboneBuilder& net, NodeId x, int block, const std::vector<int>& widths) {
  NodeId y = separables(net, block == 2 ? x : net.relu(x), block, widths);  // the stem ends with a ReLU
  y = net.max_pool(y, square(3, 2, Padding::same));
  return net.add(y, net.conv_norm(x, fmt::format("block{}.shortcut", block), widths.back(), square(1, 2)));
}

}  // namespace

Graph xception() {
  BackboneBuilder net(tensorflow_epsilon);
  NodeId x = net.conv_norm(net.picture(), "block1.conv1", 32, square(3, 2, Padding::valid), Activation::relu);
  x = net.conv_norm(x, "block1.conv2", 64, square(3, 1, Padding::valid), Activation::relu);
  int block = 2;
  for (const int width : {128, 256, 728}) {
    net.next_stage();
    x = reduction(net, x, block++, {width, width});
  }
  for (; block < 13; ++block) x = net.add(separables(net, net.relu(x), block, {728, 728, 728}), x);
  net.next_stage();
  x = reduction(net, x, 13, {728, 1024});
  return net.pooled(net.relu(separables(net, x, 14, {1536, 2048})));
}

}  // namespace arsl
