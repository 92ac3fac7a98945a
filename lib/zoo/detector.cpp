#include "zoo/detector.h"

#include <algorithm>

#include "graph/parameters.h"
#include "graph/shapes.h"
#include "zoo/blocks.h"
#include "zoo/zoo.h"

namespace arsl {
namespace {

constexpr float epsilon = 1e-3F;
constexpr int head_width = 64;  // of one attention head
constexpr const char* attention_output = "neck.attention.output";

// A map for each stride.
using Pyramid = std::array<NodeId, detector_strides.size()>;

// Unpadded windows would shrink the maps and move their cells off the picture's grid. Padding them changes
// no weight.
Graph padded_without_pooling(Graph backbone) {
  backbone.nodes.pop_back();
  for (Node& node : backbone.nodes) {
    if (node.window.padding == Padding::valid) node.window.padding = Padding::symmetric;
  }
  return backbone;
}

// At each stride, the last map that ends a stage or enters the pool that ends one.
Pyramid taps_of(const Graph& body) {
  constexpr int size = 256;
  const std::vector<Shape> shapes = infer_shapes(body, size);
  Pyramid taps{};
  const auto offer = [&](NodeId id) {
    for (size_t level = 0; level < taps.size(); ++level) {
      if (shapes[id].height * detector_strides[level] == size) taps[level] = id;
    }
  };
  for (NodeId id = 0; id < std::ssize(body.nodes); ++id) {
    const Node& node = body.nodes[id];
    if (id + 1 < std::ssize(body.nodes) && body.nodes[id + 1].stage == node.stage) continue;
    if (node.op == Op::max_pool || node.op == Op::avg_pool) offer(node.inputs.front());
    offer(id);
  }
  return taps;
}

class DetectorBuilder : public GraphBuilder {
 public:
  DetectorBuilder(DetectorOptions options, Graph body)
      : GraphBuilder(std::move(body)), options_(std::move(options)) {}

  Pyramid own_body() {
    stage("stem");
    NodeId x = unit(input(3), "stem", width(16), square(3, 2));
    Pyramid maps{};
    for (int index = 1; index <= 4; ++index) {
      const std::string name = fmt::format("stage{}", index);
      const int wide = width(16 << index);
      stage(name);
      x = unit(x, name + ".down", wide, square(3, 2));
      x = block(x, name + ".block", wide, index == 2 || index == 3 ? 2 : 1, /*residual=*/true);
      if (index > 1) maps[index - 2] = x = gated(x, name + ".cbam");
    }
    return maps;
  }

  Pyramid gated_taps(Pyramid maps) {
    stage("neck");
    for (size_t level = 0; level < maps.size(); ++level) {
      maps[level] = gated(maps[level], fmt::format("neck.cbam{}", detector_strides[level]));
    }
    return maps;
  }

  Pyramid neck(const Pyramid& body) {
    stage("neck");
    const auto join = [&](NodeId first, NodeId second, const char* name, int wide) {
      return block(concat({first, second}), name, width(wide), 1, /*residual=*/false);
    };
    const auto down = [&](NodeId x, const char* name) { return unit(x, name, channels(x), square(3, 2)); };
    const NodeId top = attended(pyramid_pool(body[2]));
    const NodeId middle = join(upsample(top), body[1], "neck.up16", 128);
    const NodeId fine = join(upsample(middle), body[0], "neck.out8", 64);
    const NodeId medium = join(down(fine, "neck.down16"), middle, "neck.out16", 128);
    return {fine, medium, join(down(medium, "neck.down32"), top, "neck.out32", 256)};
  }

  Graph head(const Pyramid& maps, int classes) {
    stage("head");
    const int class_width = std::max(channels(maps[0]), std::min(classes, 100));
    std::vector<NodeId> outputs;
    for (size_t level = 0; level < maps.size(); ++level) {
      const int stride = detector_strides[level];
      outputs.push_back(branch(maps[level], fmt::format("head.box{}", stride), 64, 4 * box_bins));
      outputs.push_back(branch(maps[level], fmt::format("head.class{}", stride), class_width, classes));
    }
    return finish(outputs);
  }

 private:
  int width(int of_size_n) const { return options_.size == DetectorSize::s ? 2 * of_size_n : of_size_n; }

  NodeId unit(NodeId x, const std::string& name, int wide, Window window = {},
              Activation then = Activation::silu) {
    return activation(batch_norm(conv(x, name + ".conv", wide, window), name + ".bn", epsilon), then);
  }

  NodeId bottleneck(NodeId x, const std::string& name, bool residual) {
    NodeId y = unit(x, name + ".first", channels(x), options_.c3x ? Window{1, 3} : square(3));
    y = unit(y, name + ".second", channels(x), options_.c3x ? Window{3, 1} : square(3));
    return residual ? add(x, y) : y;
  }

  // C2f or C3x. C2f's 1×1 whose output is split in two is the same as two of half the width.
  NodeId block(NodeId x, const std::string& name, int wide, int depth, bool residual) {
    std::vector<NodeId> parts{unit(x, name + ".bypass", wide / 2), unit(x, name + ".entry", wide / 2)};
    for (int i = 0; i < depth; ++i) {
      const NodeId y = bottleneck(parts.back(), fmt::format("{}.{}", name, i), residual || options_.c3x);
      if (options_.c3x) parts.pop_back();
      parts.push_back(y);
    }
    return unit(concat(parts), name + ".exit", wide);
  }

  // SPPF.
  NodeId pyramid_pool(NodeId x) {
    std::vector<NodeId> parts{unit(x, "neck.sppf.entry", width(128))};
    for (int i = 0; i < 3; ++i) parts.push_back(max_pool(parts.back(), square(5)));
    return unit(concat(parts), "neck.sppf.exit", width(256));
  }

  // Woo et al., "CBAM: Convolutional Block Attention Module". The MLP's last layer is linear, so it is
  // applied once, to the sum.
  NodeId gated(NodeId x, const std::string& name) {
    if (!options_.cbam) return x;
    const int wide = channels(x);
    const auto hidden = [&](NodeId pooled) { return relu(dense(pooled, name + ".reduce", wide / 16)); };
    const NodeId from_mean = hidden(global_pool(x));
    const NodeId by_channel = dense(add(from_mean, hidden(global_max_pool(x))), name + ".expand", wide);
    x = multiply(x, activation(by_channel, Activation::sigmoid));
    const NodeId by_pixel = conv(channel_pool(x), name + ".spatial", 1, square(7), {.bias = true});
    return multiply(x, activation(by_pixel, Activation::sigmoid));
  }

  NodeId attended(NodeId x) {
    if (!options_.attention) return x;
    const int wide = channels(x);
    const auto project = [&](NodeId y, const char* name) {
      return unit(y, name, wide, {}, Activation::none);
    };
    const NodeId query = project(x, "neck.attention.query");
    const NodeId key = project(x, "neck.attention.key");
    const NodeId value = project(x, "neck.attention.value");
    return add(x, project(attention(query, key, value, wide / head_width), attention_output));
  }

  NodeId branch(NodeId x, const std::string& name, int wide, int outputs) {
    x = unit(unit(x, name + ".first", wide, square(3)), name + ".second", wide, square(3));
    return conv(x, name + ".logits", outputs, square(1), {.bias = true});
  }

  DetectorOptions options_;
};

}  // namespace

Graph detector_graph(const DetectorOptions& options, int classes) {
  const bool own = options.backbone.empty();
  const Graph body = own ? Graph{} : padded_without_pooling(find_backbone(options.backbone).graph());
  DetectorBuilder net(options, body);
  return net.head(net.neck(own ? net.own_body() : net.gated_taps(taps_of(body))), classes);
}

Tensors detector_weights(const Graph& graph, const Random& random) {
  Tensors weights = random_weights(graph, random);
  // PyTorch's default, ±1/√inputs. Batch norm undoes the scale, so smaller weights turn sooner.
  for (auto& [name, tensor] : weights) {
    if (!name.ends_with(".conv.weight") && !name.ends_with(".logits.weight")) continue;
    for (float& value : tensor.values) value /= std::sqrt(6.0F);
  }
  // Each level starts by expecting one object in a picture of 320 pixels, or the background swamps the loss.
  for (const int stride : detector_strides) {
    std::vector<float>& bias = weights.at(fmt::format("head.class{}.logits.bias", stride)).values;
    const double chances = std::pow(320.0 / stride, 2) * static_cast<double>(bias.size());
    std::ranges::fill(bias, static_cast<float>(-std::log(chances)));
  }
  // Self-attention starts as the identity.
  const auto gain = weights.find(fmt::format("{}.bn.weight", attention_output));
  if (gain != weights.end()) std::ranges::fill(gain->second.values, 0.0F);
  return weights;
}

}  // namespace arsl
