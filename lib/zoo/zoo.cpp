#include "zoo/zoo.h"

#include "core/text.h"
#include "graph/parameters.h"
#include "graph/surgery.h"
#include "zoo/families.h"

namespace arsl {
namespace {

constexpr Normalisation imagenet{{0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}};
constexpr Normalisation half{{0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}};
constexpr const char* apache = "Apache-2.0";
constexpr const char* bsd = "BSD-3-Clause";

Checkpoint timm(const std::string& name, const char* licence) {
  return {CheckpointFormat::safetensors, "timm/" + name, "", licence};
}

Checkpoint keras(const std::string& file, const char* md5) {
  return {CheckpointFormat::keras_hdf5,
          "https://storage.googleapis.com/tensorflow/keras-applications/" + file, md5, apache};
}

// The mean square of a node's output under fresh weights, roughly, given those of the nodes before it.
double expected_power(const Graph& graph, const Node& node, const std::vector<double>& powers) {
  if (node.op == Op::input || node.op == Op::batch_norm) return 1;
  const double first = powers[node.inputs.front()];
  switch (node.op) {
    case Op::conv:
      return 2 * first;
    case Op::activation:
      if (node.activation == Activation::sigmoid) return 0.28;
      if (graph.nodes[node.inputs.front()].op == Op::add) return first;  // a residual sum is mostly positive
      return first * (node.activation == Activation::silu ? 0.36 : 0.5);
    case Op::add:
      return first + node.scale * node.scale * powers[node.inputs[1]];
    case Op::multiply:
      return first * powers[node.inputs[1]];
    case Op::concat: {
      double total = 0;
      for (const NodeId part : node.inputs) total += powers[part] * graph.nodes[part].channels;
      return total / node.channels;
    }
    default:
      return first;
  }
}

}  // namespace

Graph Backbone::graph() const {
  Graph described = describe();
  described.normalisation = normalisation;
  return described;
}

void Backbone::check_size(int size) const {
  if (size < smallest_size)
    reject("{} needs pictures of at least {} pixels, not {}", name, smallest_size, size);
}

Names Backbone::stages() const { return stages_of(describe()); }

Network Backbone::untrained() const {
  Network network{graph(), {}};
  network.weights = random_weights(network.graph, Random(0));
  std::vector<double> powers;
  for (const Node& node : network.graph.nodes) {
    if (node.op == Op::batch_norm) {
      const auto variance = static_cast<float>(powers[node.inputs.front()]);
      network.weights[node.name + ".running_var"] = Tensor({node.channels}, variance);
    }
    powers.push_back(expected_power(network.graph, node, powers));
  }
  return network;
}

std::span<const Backbone> backbones() {
  // clang-format off
  static const std::vector<Backbone> table = {
      {"densenet121", [] { return densenet({6, 12, 24, 16}); }, timm("densenet121.tv_in1k", apache), imagenet, 32},
      {"densenet169", [] { return densenet({6, 12, 32, 32}); }, timm("densenet169.tv_in1k", apache), imagenet, 32},
      {"densenet201", [] { return densenet({6, 12, 48, 32}); }, timm("densenet201.tv_in1k", apache), imagenet, 32},
      {"efficientnetb0", [] { return efficientnet(1, 1); }, timm("tf_efficientnet_b0.aa_in1k", apache), imagenet, 32},
      {"efficientnetb3", [] { return efficientnet(1.2, 1.4); }, timm("tf_efficientnet_b3.aa_in1k", apache), imagenet, 32},
      {"efficientnetv2b0", [] { return efficientnet_v2(1); }, timm("tf_efficientnetv2_b0.in1k", apache), imagenet, 32},
      {"efficientnetv2b1", [] { return efficientnet_v2(1.1); }, timm("tf_efficientnetv2_b1.in1k", apache), imagenet, 32},
      {"inceptionresnetv2", inception_resnet_v2, timm("inception_resnet_v2.tf_in1k", apache), half, 75},
      {"inceptionv3", inception_v3, timm("inception_v3.tf_in1k", apache), half, 75},
      {"mobilenet", mobilenet_v1, timm("mobilenetv1_100.ra4_e3600_r224_in1k", apache), half, 32},
      {"mobilenetv2", mobilenet_v2, timm("mobilenetv2_100.ra_in1k", apache), imagenet, 32},
      {"nasnetlarge", nasnet_large, timm("nasnetalarge.tf_in1k", apache), half, 32},
      {"nasnetmobile", nasnet_mobile, keras("nasnet/NASNet-mobile-no-top.h5", "1ed92395b5b598bdda52abe5c0dbfd63"), half, 32},
      {"resnet18", [] { return basic_resnet({2, 2, 2, 2}); }, timm("resnet18.a1_in1k", apache), imagenet, 32},
      {"resnet50", [] { return bottleneck_resnet({3, 4, 6, 3}); }, timm("resnet50.a1_in1k", apache), imagenet, 32},
      {"resnet152", [] { return bottleneck_resnet({3, 8, 36, 3}); }, timm("resnet152.tv_in1k", bsd), imagenet, 32},
      {"vgg16", [] { return vgg({2, 2, 3, 3, 3}); }, timm("vgg16.tv_in1k", bsd), imagenet, 32},
      {"vgg19", [] { return vgg({2, 2, 4, 4, 4}); }, timm("vgg19.tv_in1k", bsd), imagenet, 32},
      {"xception", xception, keras("xception/xception_weights_tf_dim_ordering_tf_kernels_notop.h5", "b0042744bf5b25fce3cb969f33bebb97"), half, 71},
  };
  // clang-format on
  return table;
}

const Backbone& find_backbone(std::string_view name) {
  Names names;
  for (const Backbone& backbone : backbones()) {
    if (backbone.name == name) return backbone;
    names.push_back(backbone.name);
  }
  reject("there is no backbone '{}'; did you mean '{}'? `arsl backbones` lists them", name,
         nearest_name(lower_case(name), names));
}

}  // namespace arsl
