// Szegedy et al., "Rethinking the Inception Architecture for Computer Vision" and "Inception-v4,
// Inception-ResNet and the Impact of Residual Connections on Learning".
#include "zoo/blocks.h"
#include "zoo/families.h"

namespace arsl {
namespace {

constexpr Window point{1, 1};
constexpr Window three{3, 3};
constexpr Window five{5, 5};
constexpr Window row3{1, 3};
constexpr Window column3{3, 1};
constexpr Window row7{1, 7};
constexpr Window column7{7, 1};
constexpr Window shrink{3, 3, 1, Padding::valid};
constexpr Window halve{3, 3, 2, Padding::valid};

struct Layer {
  int channels;
  Window window;
};

struct Branch {
  std::string name;
  std::vector<Layer> layers;
};

// How a checkpoint names the layers of a branch that has several.
struct Numbering {
  char separator;
  size_t first;
};

class InceptionBuilder : public BackboneBuilder {
 public:
  explicit InceptionBuilder(Numbering numbering)
      : BackboneBuilder(tensorflow_epsilon), numbering_(numbering) {}

  NodeId unit(NodeId x, const std::string& name, int channels, Window window) {
    return conv_norm(x, name, channels, window, Activation::relu);
  }

  NodeId stem(const std::array<std::string, 5>& names) {
    NodeId x = unit(picture(), names[0], 32, halve);
    x = unit(x, names[1], 32, shrink);
    x = max_pool(unit(x, names[2], 64, three), halve);
    x = unit(x, names[3], 80, point);
    return max_pool(unit(x, names[4], 192, shrink), halve);
  }

  NodeId chain(NodeId x, const std::string& name, const std::vector<Layer>& layers) {
    for (size_t i = 0; i < layers.size(); ++i) {
      const std::string numbered = fmt::format("{}{}{}", name, numbering_.separator, numbering_.first + i);
      x = unit(x, layers.size() == 1 ? name : numbered, layers[i].channels, layers[i].window);
    }
    return x;
  }

  std::vector<NodeId> branches(NodeId x, const std::string& name, const std::vector<Branch>& list) {
    std::vector<NodeId> ends;
    ends.reserve(list.size() + 1);
    for (const Branch& branch : list) ends.push_back(chain(x, name + "." + branch.name, branch.layers));
    return ends;
  }

  // Starts a stage: the branches and a max pool each halve the map.
  NodeId reduction(NodeId x, const std::string& name, const std::vector<Branch>& list) {
    next_stage();
    std::vector<NodeId> parts = branches(x, name, list);
    parts.push_back(max_pool(x, halve));
    return concat(parts);
  }

  // An InceptionV3 block: the parts beside a projection of the averaged input.
  NodeId mixed(NodeId x, const std::string& name, std::vector<NodeId> parts, int pool_channels) {
    parts.push_back(unit(avg_pool(x, three, true), name + ".branch_pool", pool_channels, point));
    return concat(parts);
  }

  NodeId residual(NodeId x, const std::string& name, const std::vector<Branch>& list, float scale) {
    const NodeId joined = concat(branches(x, name, list));
    return add(x, conv(joined, name + ".conv2d", channels(x), point, {.bias = true}), scale);
  }

  NodeId residuals(NodeId x, const std::string& name, int count, const std::vector<Branch>& list,
                   float scale) {
    for (int i = 0; i < count; ++i) x = relu(residual(x, fmt::format("{}.{}", name, i), list, scale));
    return x;
  }

 private:
  Numbering numbering_;
};

NodeId block_a(InceptionBuilder& net, NodeId x, const std::string& name, int pool_channels) {
  const std::vector<Branch> list = {{"branch1x1", {{64, point}}},
                                    {"branch5x5", {{48, point}, {64, five}}},
                                    {"branch3x3dbl", {{64, point}, {96, three}, {96, three}}}};
  return net.mixed(x, name, net.branches(x, name, list), pool_channels);
}

NodeId block_c(InceptionBuilder& net, NodeId x, const std::string& name, int width) {
  const std::vector<Branch> list = {
      {"branch1x1", {{192, point}}},
      {"branch7x7", {{width, point}, {width, row7}, {192, column7}}},
      {"branch7x7dbl", {{width, point}, {width, column7}, {width, row7}, {width, column7}, {192, row7}}}};
  return net.mixed(x, name, net.branches(x, name, list), 192);
}

NodeId block_e(InceptionBuilder& net, NodeId x, const std::string& name) {
  std::vector<NodeId> parts = {net.unit(x, name + ".branch1x1", 320, point)};
  const auto fork = [&](NodeId from, const std::string& layer) {
    parts.push_back(net.unit(from, name + layer + "a", 384, row3));
    parts.push_back(net.unit(from, name + layer + "b", 384, column3));
  };
  fork(net.unit(x, name + ".branch3x3_1", 384, point), ".branch3x3_2");
  fork(net.chain(x, name + ".branch3x3dbl", {{448, point}, {384, three}}), ".branch3x3dbl_3");
  return net.mixed(x, name, parts, 192);
}

NodeId widening_block(InceptionBuilder& net, NodeId x) {
  std::vector<NodeId> parts = net.branches(x, "mixed_5b",
                                           {{"branch0", {{96, point}}},
                                            {"branch1", {{48, point}, {64, five}}},
                                            {"branch2", {{64, point}, {96, three}, {96, three}}}});
  parts.push_back(net.unit(net.avg_pool(x, three, false), "mixed_5b.branch3.1", 64, point));
  return net.concat(parts);
}

}  // namespace

Graph inception_v3() {
  InceptionBuilder net({'_', 1});
  NodeId x = net.stem({"Conv2d_1a_3x3", "Conv2d_2a_3x3", "Conv2d_2b_3x3", "Conv2d_3b_1x1", "Conv2d_4a_3x3"});
  net.next_stage();
  x = block_a(net, x, "Mixed_5b", 32);
  x = block_a(net, x, "Mixed_5c", 64);
  x = block_a(net, x, "Mixed_5d", 64);
  x = net.reduction(
      x, "Mixed_6a",
      {{"branch3x3", {{384, halve}}}, {"branch3x3dbl", {{64, point}, {96, three}, {96, halve}}}});
  x = block_c(net, x, "Mixed_6b", 128);
  x = block_c(net, x, "Mixed_6c", 160);
  x = block_c(net, x, "Mixed_6d", 160);
  x = block_c(net, x, "Mixed_6e", 192);
  x = net.reduction(x, "Mixed_7a",
                    {{"branch3x3", {{192, point}, {320, halve}}},
                     {"branch7x7x3", {{192, point}, {192, row7}, {192, column7}, {192, halve}}}});
  x = block_e(net, x, "Mixed_7b");
  return net.pooled(block_e(net, x, "Mixed_7c"));
}

Graph inception_resnet_v2() {
  const std::vector<Branch> block35 = {{"branch0", {{32, point}}},
                                       {"branch1", {{32, point}, {32, three}}},
                                       {"branch2", {{32, point}, {48, three}, {64, three}}}};
  const std::vector<Branch> block17 = {{"branch0", {{192, point}}},
                                       {"branch1", {{128, point}, {160, row7}, {192, column7}}}};
  const std::vector<Branch> block8 = {{"branch0", {{192, point}}},
                                      {"branch1", {{192, point}, {224, row3}, {256, column3}}}};
  InceptionBuilder net({'.', 0});
  NodeId x = net.stem({"conv2d_1a", "conv2d_2a", "conv2d_2b", "conv2d_3b", "conv2d_4a"});
  net.next_stage();
  x = net.residuals(widening_block(net, x), "repeat", 10, block35, 0.17F);
  x = net.reduction(x, "mixed_6a",
                    {{"branch0", {{384, halve}}}, {"branch1", {{256, point}, {256, three}, {384, halve}}}});
  x = net.residuals(x, "repeat_1", 20, block17, 0.1F);
  x = net.reduction(x, "mixed_7a",
                    {{"branch0", {{256, point}, {384, halve}}},
                     {"branch1", {{256, point}, {288, halve}}},
                     {"branch2", {{256, point}, {288, three}, {320, halve}}}});
  x = net.residual(net.residuals(x, "repeat_2", 9, block8, 0.2F), "block8", block8, 1);
  return net.pooled(net.unit(x, "conv2d_7b", 1536, point));
}

}  // namespace arsl
