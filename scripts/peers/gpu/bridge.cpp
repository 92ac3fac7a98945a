// arsl's side of the GPU benchmark: the LibTorch engine and training step, with none of the other libraries.
// It reads raw arrays from a folder, leaves the network and its results there, and prints the seconds taken.
#include <fmt/ranges.h>

#include <fstream>
#include <iostream>

#include "core/progress.h"
#include "engine/libtorch.h"
#include "graph/parameters.h"
#include "learn/head.h"
#include "learn/libtorch.h"
#include "zoo/families.h"

namespace arsl {

extern "C" const TorchEngineFunctions arsl_torch_engine;
extern "C" const LearnerExports arsl_torch_learner;

// In place of xxHash: here it only has to tell one generator from another.
uint64_t hash64(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

namespace {

using Arguments = std::map<std::string, std::string>;

template <typename Value>
std::vector<Value> read_array(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  file.exceptions(std::ios::failbit);
  std::vector<Value> values(static_cast<size_t>(file.tellg()) / sizeof(Value));
  file.seekg(0).read(reinterpret_cast<char*>(values.data()), std::ssize(std::as_bytes(std::span(values))));
  return values;
}

void write_array(const std::string& path, std::span<const float> values) {
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(values.data()), std::ssize(std::as_bytes(values)));
}

// With random weights, which are written out along with a line for each node.
Network shared_network(const Graph& graph, const std::string& folder) {
  Network network{graph, random_weights(graph, Random(0))};
  for (const auto& [name, tensor] : network.weights)
    write_array(fmt::format("{}/{}", folder, name), tensor.values);
  std::ofstream file(folder + "/graph");
  for (const Node& node : graph.nodes) {
    file << fmt::format("{};{};{};{};{};{};{};{:d};{};{};{}\n", name_of(node.op), node.name,
                        fmt::join(node.inputs, " "), node.channels, node.window.height, node.window.stride,
                        node.groups, node.bias, name_of(node.activation), node.epsilon, node.rate);
  }
  return network;
}

double extract(const Arguments& arguments, const EngineOptions& options) {
  const std::map<std::string, Graph> graphs{{"mobilenetv2", mobilenet_v2()},
                                            {"resnet50", bottleneck_resnet({3, 4, 6, 3})},
                                            {"densenet121", densenet({6, 12, 24, 16})},
                                            {"vgg16", vgg({2, 2, 3, 3, 3})}};
  const std::string& folder = arguments.at("folder");
  const int size = std::stoi(arguments.at("size"));
  const auto bytes = read_array<uint8_t>(folder + "/pictures");
  const Pictures pictures{bytes.size() / size / size / 3, [&](size_t index, std::span<uint8_t> rgb) {
                            std::copy_n(&bytes[index * rgb.size()], rgb.size(), rgb.data());
                          }};
  const auto engine = arsl_torch_engine.make_engine(
      shared_network(graphs.at(arguments.at("backbone")), folder), size, options);
  engine->run(pictures, nullptr);
  const Stopwatch clock;
  const std::vector<Tensor> outputs = engine->run(pictures, nullptr);
  const double seconds = clock.seconds();
  write_array(folder + "/result", outputs.front().values);
  return seconds;
}

// The result is each epoch's mean loss.
double train_head(const Arguments& arguments, const EngineOptions& options) {
  const std::string& folder = arguments.at("folder");
  const auto features = read_array<float>(folder + "/features");
  const auto labels = read_array<int>(folder + "/labels");
  const int64_t width = std::ssize(features) / std::ssize(labels);
  const int classes = std::ranges::max(labels) + 1;
  HeadOptions design{.hidden = {256, 128, 64}, .dropout = std::stod(arguments.at("dropout"))};
  design.hidden.resize(std::stoi(arguments.at("depth")));
  const Network head = shared_network(head_graph(design, static_cast<int>(width), classes), folder);
  const int64_t batch_size = std::stoi(arguments.at("batch"));

  const auto train = [&](int epochs) {
    const auto learner = arsl_torch_learner.make_learner(
        nullptr, head, {.class_weights = std::vector<float>(classes, 1)}, {}, options);
    std::vector<float> losses;
    for (int64_t number = 1; std::ssize(losses) < epochs;) {
      for (int64_t first = 0; first < std::ssize(labels); first += batch_size, ++number) {
        const int64_t end = std::min(first + batch_size, std::ssize(labels));
        Batch batch{.labels = {labels.begin() + first, labels.begin() + end}};
        batch.inputs.emplace_back(Dims{end - first, width}, std::vector(features.begin() + first * width,
                                                                        features.begin() + end * width));
        learner->step(batch, {number, 0.001, Random(number)});
      }
      const Tally tally = learner->take_tally();
      losses.push_back(static_cast<float>(tally.loss / tally.samples));
    }
    return losses;
  };
  train(1);
  const Stopwatch clock;
  const std::vector<float> losses = train(std::stoi(arguments.at("epochs")));
  const double seconds = clock.seconds();
  write_array(folder + "/result", losses);
  return seconds;
}

}  // namespace
}  // namespace arsl

// Takes names and values in turn.
int main(int argc, char** argv) {
  using namespace arsl;
  try {
    Arguments arguments;
    for (int i = 1; i + 1 < argc; i += 2) arguments[argv[i]] = argv[i + 1];
    const EngineOptions options{arguments.at("device"),
                                arguments.at("precision") == "bf16" ? Precision::bf16 : Precision::f32,
                                EngineKind::libtorch};
    std::cout << (arguments.contains("backbone") ? extract : train_head)(arguments, options) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
