#include "engine/cpu/cpu_engine.h"

#include <hwy/targets.h>

#include <set>

#include "core/parallel.h"
#include "engine/examples.h"
#include "graph/builder.h"
#include "graph/shapes.h"
#include "support/support.h"
#include "zoo/detector.h"
#include "zoo/zoo.h"

namespace arsl {
namespace {

using testing::Contains;
using testing::IsSupersetOf;

class CpuEngine : public testing::Test {
 protected:
  void TearDown() override {
    hwy::SetSupportedTargetsForTest(0);
    set_thread_count(0);
  }

  // Calls `check` with each instruction set that this CPU has, switching the wider ones off.
  static void on_each_instruction_set(const std::function<void()>& check) {
    std::set<std::string> seen;
    for (int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1) {
      hwy::SetSupportedTargetsForTest(left);
      if (!seen.insert(cpu_instructions()).second) continue;
      SCOPED_TRACE(cpu_instructions());
      check();
    }
    hwy::SetSupportedTargetsForTest(0);
  }

  static void expect_agreement(const Network& network, int size, size_t count) {
    const std::vector<Tensor> expected = run_libtorch(network, size, example_pictures(count));
    on_each_instruction_set([&] {
      const std::vector<Tensor> actual = run_cpu(network, size, example_pictures(count));
      ASSERT_EQ(actual.size(), expected.size());
      for (size_t i = 0; i < actual.size(); ++i) EXPECT_LT(relative_error(actual[i], expected[i]), 1e-4) << i;
    });
  }
};

std::set<std::string> methods_of(const Network& network, int size, Precision precision = Precision::f32) {
  std::set<std::string> methods;
  for (const LayerTime& layer : layer_times(*make_cpu_engine(network, size, precision)))
    methods.insert(layer.method);
  return methods;
}

// Convolutions of each kind that may run in fewer bits, on signed and unsigned inputs, with ragged widths.
Graph narrow_backbone(GraphBuilder& net) {
  NodeId x = net.relu(net.conv(net.input(3), "stem", 42, square(3, 2), {.bias = true}));
  x = net.batch_norm(net.conv(x, "wide", 77, square(1)), "wide.norm", 1e-5F);
  const NodeId inner = net.conv(net.relu(net.batch_norm(x, "before", 1e-5F)), "inner", 64, square(1));
  x = net.add(x, net.conv(net.depthwise(inner, "depthwise", square(3)), "outer", 77, square(1)));
  x = net.relu(net.conv(x, "down", 96, square(3, 2, Padding::same)));
  const NodeId pooled = net.global_pool(x);
  return GraphBuilder(net).finish({pooled, x});
}

TEST_F(CpuEngine, AgreesWithLibTorchOnRandomGraphs) {
  for (int seed = 0; seed < 80; ++seed) {
    SCOPED_TRACE(seed);
    const int size = 5 + seed * 7 % 43;
    set_thread_count(1 + seed % 3);
    expect_agreement(with_weights(random_graph(seed, size), seed), size, seed % 2 == 0 ? 1 : 3);
  }
}

TEST_F(CpuEngine, EveryWinogradTilingAgrees) {
  GraphBuilder net;
  const NodeId x = net.conv(net.input(3), "stem", 72, square(1));
  std::vector<NodeId> outputs;
  for (const Window window :
       {square(3), square(5), square(3, 1, Padding::valid), Window{1, 7}, Window{3, 1}}) {
    outputs.push_back(net.relu(net.conv(x, std::to_string(outputs.size()), 90, window, {.bias = true})));
  }
  const Network network = with_weights(net.finish(outputs));
  std::set<std::string> methods;
  for (const int size : {4, 7, 17}) {
    expect_agreement(network, size, 2);
    methods.merge(methods_of(network, size));
  }
  EXPECT_THAT(methods,
              IsSupersetOf({"winograd 4x4", "winograd 6x6", "winograd 8x8", "winograd 1x8", "winograd 6x1"}));
}

TEST_F(CpuEngine, EveryDepthwiseKernelAgreesAtItsEdges) {
  GraphBuilder net;
  const NodeId x = net.conv(net.input(3), "stem", 19, square(1));
  std::vector<NodeId> outputs;
  for (const int size : {3, 5, 7}) {
    for (const Window window : {square(size), square(size, 2), square(size, 2, Padding::same)}) {
      outputs.push_back(net.depthwise(x, std::to_string(outputs.size()), window));
    }
  }
  const Network network = with_weights(net.finish(outputs));
  for (int size = 1; size < 20; ++size) expect_agreement(network, size, 2);
}

TEST_F(CpuEngine, LargeMapsPassAlongAChainInBands) {
  GraphBuilder net;
  NodeId x = net.relu(net.conv(net.input(3), "stem", 40, square(5)));
  x = net.pad(net.depthwise(x, "first", square(7)), {3, 1, 4, -2});
  x = net.activation(net.conv(x, "expand", 100, square(1)), Activation::silu);
  x = net.conv(net.depthwise(x, "second", square(3, 2, Padding::same)), "project", 120, square(1));
  const Network network = with_weights(net.finish({net.max_pool(x, square(2, 3, Padding::valid))}));
  set_thread_count(3);
  expect_agreement(network, 51, 1);
  expect_agreement(network, 48, 4);
}

TEST_F(CpuEngine, AgreesWithLibTorchOnBackbones) {
  for (const char* name : {"resnet18", "mobilenetv2", "densenet121", "nasnetmobile", "efficientnetb0"}) {
    SCOPED_TRACE(name);
    expect_agreement(with_weights(find_backbone(name).graph()), 47, 2);
  }
}

TEST_F(CpuEngine, AgreesWithLibTorchOnDetectors) {
  set_thread_count(2);
  expect_agreement(with_weights(detector_graph({.cbam = true, .attention = true}, 3)), 96, 1);
  expect_agreement(with_weights(detector_graph({.c3x = true, .backbone = "mobilenetv2"}, 3)), 64, 3);
}

TEST_F(CpuEngine, ADetectorGivesTheSameBitsAloneOnAnyThreads) {
  const Network network = with_weights(detector_graph({.cbam = true, .attention = true}, 3));
  set_thread_count(1);
  const std::vector<Tensor> together = run_cpu(network, 160, example_pictures(3));
  set_thread_count(3);
  const std::vector<Tensor> alone = run_cpu(network, 160, example_pictures(1, 2));
  for (size_t i = 0; i < alone.size(); ++i)
    EXPECT_TRUE(std::ranges::equal(alone[i].row(0), together[i].row(2)));
}

TEST_F(CpuEngine, APictureGivesTheSameBitsInAnyBatchOnAnyThreads) {
  const Network network = with_weights(find_backbone("resnet18").graph());
  set_thread_count(1);
  const Tensor together = run_cpu(network, 40, example_pictures(37)).front();
  const std::unique_ptr<Engine> engine = make_cpu_engine(network, 40, Precision::f32);
  for (const int threads : {1, 2, 5}) {
    set_thread_count(threads);
    for (const size_t count : {1, 7}) {
      const Tensor apart = engine->run(example_pictures(count, 30), nullptr).front();
      for (size_t i = 0; i < count; ++i) EXPECT_TRUE(std::ranges::equal(apart.row(i), together.row(30 + i)));
    }
  }
}

TEST_F(CpuEngine, SiluGivesTheSameBitsInsideAConvolutionAsAlone) {
  for (const int channels : {3, 16, 41}) {
    GraphBuilder net;
    const NodeId x = net.conv(net.input(3), "conv", channels, square(1));
    Network fused = with_weights(net.finish({net.activation(x, Activation::silu)}));
    for (float& weight : fused.weights.at("conv.weight").values) weight *= 100 * weight * weight;
    Network alone = fused;
    alone.graph.outputs.push_back(x);
    on_each_instruction_set([&] {
      EXPECT_FALSE(methods_of(fused, 33).contains("elementwise"));
      EXPECT_TRUE(run_cpu(fused, 33, example_pictures(3))[0] == run_cpu(alone, 33, example_pictures(3))[0]);
    });
  }
}

TEST_F(CpuEngine, OutlivesItsNetworkAndAFailedRead) {
  const auto network = [] { return with_weights(random_graph(1, 16)); };
  const std::unique_ptr<Engine> engine = make_cpu_engine(network(), 16, Precision::f32);
  const Pictures broken{4, [](size_t /*index*/, std::span<uint8_t> /*rgb*/) { reject("cut off"); }};
  EXPECT_THAT([&] { engine->run(broken, nullptr); }, rejects("cut off"));
  EXPECT_EQ(engine->run(example_pictures(0), nullptr).back().shape, (Dims{0, 5}));
  EXPECT_EQ(engine->run(example_pictures(3), nullptr), run_cpu(network(), 16, example_pictures(3)));
}

TEST_F(CpuEngine, NamesAMissingTensor) {
  Network network = with_weights(random_graph(1, 16));
  network.weights.erase("layer0.weight");
  EXPECT_THAT([&] { make_cpu_engine(network, 16, Precision::f32); }, rejects("layer0.weight"));
}

TEST_F(CpuEngine, TimesEveryLayerAndCountsItsArithmetic) {
  const Network network = with_weights(find_backbone("mobilenetv2").graph());
  const std::unique_ptr<Engine> engine = make_cpu_engine(network, 32, Precision::f32);
  engine->run(example_pictures(1), nullptr);
  double total = 0;
  for (const LayerTime& layer : layer_times(*engine)) {
    EXPECT_GT(layer.seconds, 0) << layer.name;
    total += layer.flops;
  }
  EXPECT_EQ(total, flops(network.graph, 32));
}

TEST_F(CpuEngine, DenseNetNeverCopiesToConcatenate) {
  const Network network = with_weights(find_backbone("densenet121").graph());
  for (const LayerTime& layer : layer_times(*make_cpu_engine(network, 32, Precision::f32))) {
    EXPECT_NE(layer.name, "concat");
  }
}

#ifdef __x86_64__
// oneDNN reads the variable once, so this needs a process of its own.
TEST(InstructionSetDeathTest, OneDnnsVariableNarrowsTheKernels) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const ScopedVariable limit("ONEDNN_MAX_CPU_ISA", "SSE41");
  EXPECT_EXIT((fmt::print(stderr, "{}", cpu_instructions()), std::exit(0)), testing::ExitedWithCode(0),
              "SSE2");
}
#endif

class Narrow : public CpuEngine {
 protected:
  void expect_close(Precision precision, double cosine) {
    EXPECT_THAT(methods_of(network, size, precision), Contains("direct " + name_of(precision)));
    const std::vector<Tensor> actual = run_cpu(network, size, example_pictures(3), precision);
    EXPECT_GT(lowest_cosine(actual.back(), run_libtorch(network, size, example_pictures(3)).back()), cosine);
  }

  void add_scales() { network.weights.merge(calibrate(network, size, example_pictures(8, 100))); }

  static constexpr int size = 29;
  GraphBuilder net;
  Network network = with_weights(narrow_backbone(net));
};

TEST_F(Narrow, Int8StaysCloseOnEveryInstructionSet) {
  add_scales();
  on_each_instruction_set([&] { expect_close(Precision::int8, 0.998); });
}

TEST_F(Narrow, Bf16StaysCloseOnEveryInstructionSetEvenIfEmulated) {
  on_each_instruction_set([&] { expect_close(Precision::bf16, 0.9999); });
}

TEST_F(Narrow, Bf16InstructionsKeepABackbonesFeatures) {
  if (!cpu_engine_supports(Precision::bf16)) GTEST_SKIP() << "needs a CPU with bf16 instructions";
  network = with_weights(find_backbone("mobilenetv2").graph());
  const auto engine = make_engine(network, 64, {.device = "cpu", .precision = Precision::bf16});
  const Tensor expected = run_libtorch(network, 64, example_pictures(2)).front();
  EXPECT_GT(lowest_cosine(engine->run(example_pictures(2), nullptr).front(), expected), 0.999);
}

TEST_F(Narrow, ADetectorStaysClose) {
  network = with_weights(detector_graph({.c3x = true, .cbam = true, .attention = true}, 8));
  network.weights.merge(calibrate(network, 64, example_pictures(8, 100)));
  const std::vector<Tensor> expected = run_libtorch(network, 64, example_pictures(2));
  for (const Precision precision : {Precision::bf16, Precision::int8}) {
    const std::vector<Tensor> actual = run_cpu(network, 64, example_pictures(2), precision);
    EXPECT_NE(actual, run_cpu(network, 64, example_pictures(2)));
    for (size_t i = 0; i < actual.size(); ++i) EXPECT_GT(lowest_cosine(actual[i], expected[i]), 0.998);
  }
}

TEST_F(Narrow, CalibrationMeasuresEachInputChannel) {
  const Pictures flat{
      2, [](size_t index, std::span<uint8_t> rgb) { std::ranges::fill(rgb, index == 0 ? 0 : 204); }};
  network.graph.normalisation = {{0.5F, 0, 1}, {0.5F, 1, 1}};
  const Tensor expected({3, 3}, {-1, 0, -1, 0.6F, 0.8F, 0, -0.2F, 0.4F, -0.6F});
  EXPECT_LT(relative_error(calibrate(network, size, flat).at("stem.input_ranges"), expected), 1e-4);
}

TEST_F(Narrow, ScalesStayValidWhenAHeadIsAppended) {
  add_scales();
  const Tensor features = run_cpu(network, size, example_pictures(2), Precision::int8).front();
  const NodeId pooled = network.graph.outputs.front();
  Network whole = with_weights(net.finish({pooled, net.dense(net.dropout(pooled, 0.5), "head", 10)}));
  whole.weights.merge(network.weights);
  EXPECT_EQ(run_cpu(whole, size, example_pictures(2), Precision::int8).front(), features);
}

TEST_F(Narrow, Int8RefusesMissingOrWrongScales) {
  const auto make = [&] { make_cpu_engine(network, size, Precision::int8); };
  EXPECT_THAT(make, rejects("int8 needs scales"));
  EXPECT_THAT([&] { calibrate(network, size, example_pictures(0)); }, rejects("at least one picture"));
  add_scales();
  network.weights["down.input_ranges"] = Tensor({3, 5});
  EXPECT_THAT(make, rejects("down.input_ranges"));
}

}  // namespace
}  // namespace arsl
