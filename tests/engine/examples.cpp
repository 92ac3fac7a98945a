#include "engine/examples.h"

#include <algorithm>

#include "engine/cpu/cpu_engine.h"
#include "graph/builder.h"
#include "graph/parameters.h"

namespace arsl {
namespace {

class RandomGraph {
 public:
  RandomGraph(uint64_t seed, int size) : random_(seed), extent_(size) {}

  Graph describe() {
    NodeId x = conv(builder_.input(3), width(), square(3));
    std::vector<NodeId> outputs;
    for (int i = 0; i < 6; ++i) {
      x = block(x);
      if (random_.chance(0.2)) outputs.push_back(x);
    }
    const NodeId features = builder_.global_pool(x);
    const NodeId code = builder_.dropout(activated(builder_.dense(features, name(), width())), 0.5);
    outputs.insert(outputs.end(), {x, builder_.dense(builder_.concat({features, code}), name(), 5)});
    Graph graph = builder_.finish(outputs);
    graph.normalisation = {{0.4F, 0.5F, 0.6F}, {0.2F, 0.3F, 0.25F}};
    return graph;
  }

 private:
  template <typename Value>
  Value pick(std::initializer_list<Value> values) {
    return values.begin()[random_.below(values.size())];
  }
  std::string name() { return fmt::format("layer{}", names_++); }
  int width() { return pick({1, 6, 16, 21, 24, 32, 42, 64, 72}); }
  NodeId norm(NodeId x) { return builder_.batch_norm(x, name(), 1e-3F); }
  NodeId activated(NodeId x) { return builder_.activation(x, static_cast<Activation>(random_.below(5))); }

  NodeId conv(NodeId x, int channels, Window window, int groups = 1) {
    x = builder_.conv(x, name(), channels, window, {.groups = groups, .bias = random_.chance(0.5)});
    return random_.chance(0.7) ? norm(x) : x;
  }

  Window keeping_size() {
    return pick<Window>({{1}, {3}, {3}, {5}, {7}, {1, 7}, {7, 1}, {1, 3}, {3, 5}, {2, 2, 1, Padding::same}});
  }

  Window shrinking() {
    const int size = pick({1, 2, 3, 5, 7});
    const int stride = pick({1, 2, 2, 3});
    if (extent_ < 2 * size || random_.chance(0.5)) {
      extent_ = (extent_ + stride - 1) / stride;
      return square(size, stride, size % 2 == 0 ? Padding::same : pick({Padding::same, Padding::symmetric}));
    }
    extent_ = (extent_ - size) / stride + 1;
    return square(size, stride, Padding::valid);
  }

  NodeId windowed(NodeId x, Window window) {
    const int channels = builder_.channels(x);
    switch (random_.below(6)) {
      case 0:
        return builder_.max_pool(x, window);
      case 1:
        return builder_.avg_pool(x, window, random_.chance(0.5));
      case 2:
        return activated(conv(x, channels, window, channels));
      case 3:
        return conv(x, 12, window, channels % 2 == 0 ? 2 : 1);
      default:
        return activated(conv(x, width(), window));
    }
  }

  NodeId residual(NodeId x) {
    const NodeId inner = windowed(activated(conv(x, width(), square(1))), keeping_size());
    const NodeId branch = conv(inner, builder_.channels(x), keeping_size());
    const float scale = pick({1.0F, 1.0F, 0.3F});
    return activated(random_.chance(0.5) ? builder_.add(x, branch, scale) : builder_.add(branch, x, scale));
  }

  NodeId densely_connected(NodeId x) {
    std::vector<NodeId> parts = {x};
    for (int i = 0; i < 3; ++i) {
      parts.push_back(conv(activated(norm(builder_.concat(parts))), width(), square(1)));
      if (random_.chance(0.3)) parts = {builder_.concat(parts)};
    }
    if (random_.chance(0.3)) parts.push_back(x);
    return builder_.concat(parts);
  }

  NodeId gated(NodeId x) {
    if (builder_.channels(x) == 1) return builder_.channel_pool(x);
    x = builder_.multiply(x, builder_.activation(builder_.global_max_pool(x), Activation::sigmoid));
    return builder_.multiply(x, activated(conv(builder_.channel_pool(x), 1, keeping_size())));
  }

  NodeId attended(NodeId x) {
    const int heads = pick({1, 2, 3});
    const int channels = heads * pick({1, 5, 16, 27});
    const NodeId query = builder_.activation(conv(x, channels, square(1)), Activation::sigmoid);
    const NodeId key = activated(conv(x, channels, square(1)));
    return builder_.attention(query, key, conv(x, channels, square(1)), heads);
  }

  NodeId block(NodeId x) {
    switch (random_.below(11)) {
      case 0:
      case 1:
        return residual(x);
      case 2:
        return densely_connected(x);
      case 3:
        return builder_.multiply(x,
                                 activated(conv(builder_.global_pool(x), builder_.channels(x), square(1))));
      case 4:
        return builder_.pad(x, pick<Border>({{-1, -1, 1, 1}, {1, 0, -1, 0}}));
      case 5:
        x = builder_.conv(x, name(), width(), square(1));
        return windowed(x, shrinking());
      case 6:
        return gated(x);
      case 7:
        return attended(x);
      case 8:
        if (extent_ > 24) return x;
        extent_ *= 2;
        return builder_.upsample(x);
      default:
        return windowed(x, shrinking());
    }
  }

  GraphBuilder builder_;
  Random random_;
  int extent_;
  int names_ = 0;
};

}  // namespace

Pictures example_pictures(size_t count, size_t first) {
  return {count, [first](size_t index, std::span<uint8_t> rgb) {
            Random random = Random(7).derive(first + index);
            const double frequency = random.uniform(0.001, 0.05);
            for (size_t i = 0; i < rgb.size(); ++i) {
              const double wave = std::sin(frequency * static_cast<double>(i * (1 + i % 3)));
              rgb[i] = static_cast<uint8_t>(128 + 80 * wave + random.uniform(-40, 40));
            }
          }};
}

Network with_weights(const Graph& graph, uint64_t seed) {
  Network network{graph, random_weights(graph, Random(seed))};
  for (auto& [name, tensor] : network.weights) {
    if (tensor.shape.size() > 1) continue;
    Random random = Random(seed).derive(name);
    const double middle = name.ends_with(".running_var") ? 1.3 : name.ends_with(".weight") ? 0.9 : 0;
    for (float& value : tensor.values) value = static_cast<float>(middle + random.uniform(-0.3, 0.3));
  }
  return network;
}

Graph random_graph(uint64_t seed, int size) { return RandomGraph(seed, size).describe(); }

std::vector<Tensor> run_libtorch(const Network& network, int size, const Pictures& pictures) {
  return make_engine(network, size, {.device = "cpu", .kind = EngineKind::libtorch})->run(pictures, nullptr);
}

std::vector<Tensor> run_cpu(const Network& network, int size, const Pictures& pictures, Precision precision) {
  return make_cpu_engine(network, size, precision)->run(pictures, nullptr);
}

double relative_error(const Tensor& actual, const Tensor& expected) {
  if (actual.shape != expected.shape) return INFINITY;
  float error = 0;
  float largest = 1e-20F;
  const float* value = actual.values.data();
  for (const float wanted : expected.values) {
    const float difference = std::abs(*value++ - wanted);
    if (std::isnan(difference)) return INFINITY;
    error = std::max(error, difference);
    largest = std::max(largest, std::abs(wanted));
  }
  return error / largest;
}

double lowest_cosine(const Tensor& actual, const Tensor& expected) {
  const auto dot = [](std::span<const float> a, std::span<const float> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  double lowest = 1;
  for (size_t i = 0; i < expected.rows(); ++i) {
    const std::span a = actual.row(i);
    const std::span b = expected.row(i);
    const double cosine = dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
    if (std::isnan(cosine)) return -1;
    lowest = std::min(lowest, cosine);
  }
  return lowest;
}

}  // namespace arsl
