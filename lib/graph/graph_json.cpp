#include "graph/graph_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace arsl {
namespace {

using nlohmann::json;

constexpr int most_channels = 1 << 20;
constexpr int largest_window = 64;

json fields_of(const Node& node) {
  const Window& window = node.window;
  const Border& border = node.border;
  return {{"op", name_of(node.op)},
          {"name", node.name},
          {"stage", node.stage},
          {"inputs", node.inputs},
          {"channels", node.channels},
          {"kernel", {window.height, window.width}},
          {"stride", window.stride},
          {"padding", name_of(window.padding)},
          {"groups", node.groups},
          {"bias", node.bias},
          {"activation", name_of(node.activation)},
          {"scale", node.scale},
          {"epsilon", node.epsilon},
          {"rate", node.rate},
          {"counts_padding", node.counts_padding},
          {"border", {border.top, border.left, border.bottom, border.right}}};
}

// Fields at these values are left out of the file.
const json& default_fields() {
  static const json fields = fields_of(Node{});
  return fields;
}

Node node_from(const json& stored) {
  json fields = default_fields();
  fields.update(stored);
  const std::array<int, 2> kernel = fields["kernel"];
  const std::array<int, 4> border = fields["border"];
  return {.op = from_name<Op>(fields["op"].get<std::string>()),
          .name = fields["name"],
          .stage = fields["stage"],
          .inputs = fields["inputs"],
          .channels = fields["channels"],
          .window = {kernel[0], kernel[1], fields["stride"],
                     from_name<Padding>(fields["padding"].get<std::string>())},
          .groups = fields["groups"],
          .bias = fields["bias"],
          .activation = from_name<Activation>(fields["activation"].get<std::string>()),
          .scale = fields["scale"],
          .epsilon = fields["epsilon"],
          .rate = fields["rate"],
          .counts_padding = fields["counts_padding"],
          .border = {border[0], border[1], border[2], border[3]}};
}

bool within(std::initializer_list<int> values, int low, int high) {
  return std::min(values) >= low && std::max(values) <= high;
}

bool channels_fit(const Node& node, const std::vector<int>& inputs) {
  switch (node.op) {
    case Op::input:
      return inputs.empty();
    case Op::conv:
      return inputs.size() == 1 && inputs[0] % node.groups == 0 && node.channels % node.groups == 0;
    case Op::dense:
      return inputs.size() == 1 && node.groups == 1 && node.window == Window{};
    case Op::concat:
      return std::accumulate(inputs.begin(), inputs.end(), int64_t{0}) == node.channels;
    case Op::add:
      return inputs == std::vector{node.channels, node.channels};
    case Op::multiply:
      return inputs == std::vector{node.channels, node.channels} || inputs == std::vector{node.channels, 1};
    case Op::channel_pool:
      return inputs.size() == 1 && node.channels == 2;
    case Op::attention:
      return inputs == std::vector<int>(3, node.channels) && node.channels % node.groups == 0;
    default:
      return inputs == std::vector{node.channels};
  }
}

bool is_sound(const Node& node, const std::vector<Node>& earlier) {
  std::vector<int> inputs;
  for (const NodeId input : node.inputs) {
    if (input < 0 || input >= std::ssize(earlier)) return false;
    inputs.push_back(earlier[input].channels);
  }
  const Border& border = node.border;
  return within({node.channels, node.groups}, 1, most_channels) &&
         within({node.window.height, node.window.width, node.window.stride}, 1, largest_window) &&
         within({border.top, border.left, border.bottom, border.right}, -largest_window, largest_window) &&
         (node.op == Op::input) == earlier.empty() && channels_fit(node, inputs);
}

}  // namespace

void to_json(json& json, const Graph& graph) {
  json = {{"outputs", graph.outputs},
          {"mean", graph.normalisation.mean},
          {"deviation", graph.normalisation.deviation}};
  for (const Node& node : graph.nodes) {
    auto fields = fields_of(node);
    for (const auto& [key, value] : default_fields().items()) {
      if (key != "op" && fields[key] == value) fields.erase(key);
    }
    json["nodes"].push_back(std::move(fields));
  }
}

void from_json(const json& json, Graph& graph) {
  graph = {.outputs = json.at("outputs"), .normalisation = {json.at("mean"), json.at("deviation")}};
  for (const auto& stored : json.at("nodes")) {
    Node node = node_from(stored);
    if (!is_sound(node, graph.nodes)) reject("node {} of the graph is malformed", graph.nodes.size());
    graph.nodes.push_back(std::move(node));
  }
  const auto exists = [&](NodeId id) { return id >= 0 && id < std::ssize(graph.nodes); };
  if (graph.outputs.empty() || !std::ranges::all_of(graph.outputs, exists))
    reject("the graph's outputs are malformed");
}

}  // namespace arsl
