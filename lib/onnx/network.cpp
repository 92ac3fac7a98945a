#include "onnx/network.h"

#include <cmath>

#include "graph/passes.h"
#include "graph/shapes.h"

namespace arsl::onnx {
namespace {

Attributes window_attributes(const Window& window, const Shape& input) {
  const Border border = padding_of(window, input.height, input.width);
  return {{"kernel_shape", Dims{window.height, window.width}},
          {"strides", Dims{window.stride, window.stride}},
          {"pads", Dims{border.top, border.left, border.bottom, border.right}}};
}

class Translator {
 public:
  Translator(Writer& writer, const Network& network, int size)
      : writer_(writer),
        graph_(simplify_for_inference(network.graph)),
        weights_(network.weights),
        shapes_(infer_shapes(graph_, size)) {}

  std::vector<Value> run(const Value& input) {
    for (const Node& node : graph_.nodes) values_.push_back(node.op == Op::input ? input : translate(node));
    return values_of(graph_.outputs);
  }

 private:
  std::vector<Value> values_of(const std::vector<NodeId>& ids) const {
    std::vector<Value> values;
    values.reserve(ids.size());
    for (const NodeId id : ids) values.push_back(values_[id]);
    return values;
  }

  Value parameter(const Node& node, const char* suffix) {
    const Tensor& tensor = weights_.at(node.name + suffix);
    Dims shape = tensor.shape;
    if (shape.size() == 2) shape.resize(4, 1);  // a dense layer is a 1×1 convolution
    return writer_.floats(shape, tensor.values);
  }

  Value product(const Node& node, const Value& x, Attributes window) {
    std::vector<Value> inputs{x, parameter(node, ".weight")};
    if (node.bias) inputs.push_back(parameter(node, ".bias"));
    window["group"] = node.groups;
    return writer_.apply("Conv", inputs, window);
  }

  Value batch_norm(const Node& node, const Value& x) {
    std::vector<Value> inputs{x};
    for (const char* suffix : {".weight", ".bias", ".running_mean", ".running_var"}) {
      inputs.push_back(parameter(node, suffix));
    }
    return writer_.apply("BatchNormalization", inputs, {{"epsilon", node.epsilon}});
  }

  Value activate(const Value& x, Activation kind) {
    switch (kind) {
      case Activation::relu:
        return writer_.apply("Relu", {x});
      case Activation::relu6:
        return writer_.apply("Clip", {x, writer_.scalar(0), writer_.scalar(6)});
      case Activation::silu:
        return writer_.apply("Mul", {x, writer_.apply("Sigmoid", {x})});
      case Activation::sigmoid:
        return writer_.apply("Sigmoid", {x});
      case Activation::none:
        break;
    }
    return x;
  }

  Value scaled(const Value& x, float factor) {
    return factor == 1 ? x : writer_.apply("Mul", {x, writer_.scalar(factor)});
  }

  Value upsample(const Value& x) {
    return writer_.apply(
        "Resize", {x, "", writer_.floats({4}, std::array<float, 4>{1, 1, 2, 2})},
        {{"mode", "nearest"}, {"coordinate_transformation_mode", "asymmetric"}, {"nearest_mode", "floor"}});
  }

  Value channel_pool(const Value& x) {
    const Attributes channels{{"axes", Dims{1}}};
    return writer_.apply(
        "Concat", {writer_.apply("ReduceMean", {x}, channels), writer_.apply("ReduceMax", {x}, channels)},
        {{"axis", 1}});
  }

  Value attend(const std::vector<Value>& inputs, const Shape& shape, int heads) {
    const int width = shape.channels / heads;
    const Dims swap{0, 1, 3, 2};
    const auto by_head = [&](const Value& map) { return writer_.reshape(map, {0, heads, width, -1}); };
    const Value query =
        writer_.transpose(scaled(by_head(inputs[0]), 1 / std::sqrt(static_cast<float>(width))), swap);
    const Value shares = writer_.apply("Softmax", {writer_.apply("MatMul", {query, by_head(inputs[1])})});
    const Value mixed = writer_.apply("MatMul", {shares, writer_.transpose(by_head(inputs[2]), swap)});
    return writer_.reshape(writer_.transpose(mixed, swap), {0, shape.channels, shape.height, shape.width});
  }

  Value pad(const Value& x, const Border& border) {
    return writer_.apply(
        "Pad", {x, writer_.integers({0, 0, border.top, border.left, 0, 0, border.bottom, border.right})});
  }

  Value translate(const Node& node) {
    const std::vector<Value> inputs = values_of(node.inputs);
    const Value& x = inputs.front();
    const Shape& shape = shapes_[node.inputs.front()];
    Attributes window = window_attributes(node.window, shape);
    switch (node.op) {
      case Op::conv:
      case Op::dense:
        return product(node, x, window);
      case Op::batch_norm:
        return batch_norm(node, x);
      case Op::activation:
        return activate(x, node.activation);
      case Op::add:
        return writer_.apply("Add", {x, scaled(inputs[1], node.scale)});
      case Op::multiply:
        return writer_.apply("Mul", inputs);
      case Op::concat:
        return writer_.apply("Concat", inputs, {{"axis", 1}});
      case Op::max_pool:
        return writer_.apply("MaxPool", inputs, window);
      case Op::avg_pool:
        window["count_include_pad"] = node.counts_padding ? 1 : 0;
        return writer_.apply("AveragePool", inputs, window);
      case Op::global_pool:
        return writer_.apply("GlobalAveragePool", inputs);
      case Op::global_max_pool:
        return writer_.apply("GlobalMaxPool", inputs);
      case Op::pad:
        return pad(x, node.border);
      case Op::upsample:
        return upsample(x);
      case Op::channel_pool:
        return channel_pool(x);
      case Op::attention:
        return attend(inputs, shape, node.groups);
      case Op::input:
      case Op::dropout:
        break;
    }
    return x;
  }

  Writer& writer_;
  Graph graph_;
  const Tensors& weights_;
  std::vector<Shape> shapes_;
  std::vector<Value> values_;  // by node
};

}  // namespace

Value add_normalisation(Writer& writer, const Value& levels, const Normalisation& normalisation) {
  const auto in_levels = [&](std::array<float, 3> shares) {
    for (float& share : shares) share *= 255;
    return writer.floats({1, 3, 1, 1}, shares);
  };
  const Value centred =
      writer.apply("Sub", {writer.transpose(levels, {0, 3, 1, 2}), in_levels(normalisation.mean)});
  return writer.apply("Div", {centred, in_levels(normalisation.deviation)});
}

std::vector<Value> add_network(Writer& writer, const Network& network, int size, const Value& input) {
  return Translator(writer, network, size).run(input);
}

}  // namespace arsl::onnx
