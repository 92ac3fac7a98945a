#include "zoo/detector.h"

#include <nlohmann/json.hpp>

#include "graph/graph_json.h"
#include "graph/parameters.h"
#include "graph/shapes.h"
#include "graph/surgery.h"
#include "support/support.h"
#include "zoo/zoo.h"

namespace arsl {
namespace {

const DetectorOptions every_switch{.c3x = true, .cbam = true, .attention = true};

void expect_maps_on_the_grid(const Graph& graph, int size, int classes) {
  const std::vector<Shape> shapes = infer_shapes(graph, size);
  ASSERT_EQ(graph.outputs.size(), 6);
  for (size_t level = 0; level < 3; ++level) {
    const int cells = size / detector_strides[level];
    EXPECT_EQ(shapes[graph.outputs[2 * level]], (Shape{cells, cells, 64}));
    EXPECT_EQ(shapes[graph.outputs[2 * level + 1]], (Shape{cells, cells, classes}));
  }
}

TEST(DetectorGraph, PlainSizeNHasThePublishedParameterCount) {
  EXPECT_NEAR(static_cast<double>(parameter_count(detector_graph({}, 80))), 3.16e6, 3.16e4);
}

TEST(DetectorGraph, EverySwitchGivesTheSameMapsFromAnotherNetwork) {
  const size_t plain = parameter_count(detector_graph({}, 5));
  for (const DetectorOptions& options :
       {DetectorOptions{.size = DetectorSize::s}, {.c3x = true}, {.cbam = true}, {.attention = true}}) {
    const Graph graph = detector_graph(options, 5);
    expect_maps_on_the_grid(graph, 96, 5);
    EXPECT_NE(parameter_count(graph), plain);
    EXPECT_EQ(parameter_count(graph) < plain, options.c3x);
  }
}

TEST(DetectorGraph, RefusesASizeOffTheGrid) {
  EXPECT_THAT([] { infer_shapes(detector_graph({}, 1), 100); }, rejects("100 pixels"));
}

TEST(DetectorGraph, EveryBackboneServesAsTheBodyWithItsOwnWeightsAndStages) {
  for (const Backbone& backbone : backbones()) {
    SCOPED_TRACE(backbone.name);
    const Graph graph = detector_graph({.cbam = true, .backbone = backbone.name}, 3);
    for (const int size : {32, 160}) expect_maps_on_the_grid(graph, size, 3);
    EXPECT_EQ(graph.normalisation, backbone.normalisation);

    Names stages = backbone.stages();
    stages.insert(stages.end(), {"neck", "head"});
    EXPECT_EQ(stages_of(graph), stages);

    const std::vector<Parameter> all = parameters_of(graph);
    const std::vector<Parameter> body = parameters_of(backbone.graph());
    EXPECT_TRUE(std::equal(body.begin(), body.end(), all.begin(), [](const auto& a, const auto& b) {
      return a.name == b.name && a.shape == b.shape;
    }));
  }
}

TEST(DetectorGraph, SurvivesJson) {
  const Graph graph = detector_graph(every_switch, 2);
  EXPECT_EQ(nlohmann::json(graph).get<Graph>(), graph);
}

TEST(DetectorWeights, FitTheGraphAndExpectFewObjects) {
  const Graph graph = detector_graph(every_switch, 4);
  const Tensors weights = detector_weights(graph, Random(1));
  check_weights(graph, weights, "the fresh weights");
  EXPECT_EQ(weights.size(), parameters_of(graph).size());
  EXPECT_FLOAT_EQ(weights.at("head.class32.logits.bias").values[0], -std::log(400.0F));
}

}  // namespace
}  // namespace arsl
