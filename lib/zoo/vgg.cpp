// Simonyan and Zisserman, "Very Deep Convolutional Networks for Large-Scale Image Recognition".
#include "zoo/blocks.h"
#include "zoo/families.h"

namespace arsl {

Graph vgg(const std::array<int, 5>& depths) {
  BackboneBuilder net(pytorch_epsilon);
  NodeId x = net.picture();
  int position = 0;  // timm numbers the activations and pools as well
  for (int stage = 0; stage < 5; ++stage) {
    if (stage > 0) net.next_stage();
    const int channels = std::min(64 << stage, 512);
    for (int layer = 0; layer < depths[stage]; ++layer, position += 2) {
      x = net.relu(net.conv(x, fmt::format("features.{}", position), channels, square(3), {.bias = true}));
    }
    x = net.max_pool(x, square(2, 2, Padding::valid));
    ++position;
  }
  return net.pooled(x);
}

}  // namespace arsl
