#include <nlohmann/json.hpp>

#include "graph/builder.h"
#include "graph/dropout.h"
#include "graph/graph_json.h"
#include "graph/parameters.h"
#include "graph/shapes.h"
#include "graph/surgery.h"
#include "support/support.h"

namespace arsl {
namespace {

// The second stage reads two maps of the first.
Graph two_stages() {
  GraphBuilder net;
  net.stage("stem");
  const NodeId first = net.conv(net.input(3), "a", 4, square(3, 2, Padding::same), {.bias = true});
  const NodeId second = net.relu(net.batch_norm(first, "norm", 1e-3F));
  net.stage("rest");
  const NodeId sum = net.add(net.depthwise(second, "b", {1, 3}), first, 0.5F);
  return net.finish(
      {net.global_pool(net.pad(sum, {0, 0, -1, 1})), net.max_pool(sum, square(3, 1, Padding::valid))});
}

TEST(Shapes, SamePaddingPutsTheOddPixelLast) {
  EXPECT_EQ(padding_of(square(3, 2, Padding::same), 8, 7), (Border{0, 1, 1, 1}));
  EXPECT_EQ(padding_of(square(1, 2, Padding::same), 8, 8), Border{});
  EXPECT_EQ(padding_of({1, 7}, 8, 8), (Border{0, 3, 0, 3}));
}

TEST(Shapes, CountsArithmeticAndParameters) {
  EXPECT_EQ(flops(two_stages(), 8), 2 * 16 * 4 * (27 + 3));
  EXPECT_EQ(parameter_count(two_stages()), 4 * 27 + 4 + 8 + 4 * 3);
}

TEST(Shapes, APictureThatIsTooSmallIsRefused) {
  EXPECT_THAT([] { infer_shapes(two_stages(), 4); }, rejects("4 pixels"));
}

TEST(Surgery, ACutCarriesEveryCrossingMapAndChainsBack) {
  const Graph graph = two_stages();
  const Cut halves = cut(graph, start_of_stage(graph, "rest"));
  EXPECT_THAT(halves.front.outputs, testing::ElementsAre(1, 3));
  EXPECT_EQ(chain(halves.front, halves.back), graph);
  EXPECT_THAT([&] { start_of_stage(graph, "top"); }, rejects("stem, rest"));
}

TEST(Surgery, TrimsWhatOnlyOtherOutputsNeed) {
  const Graph trimmed = first_output_only(two_stages());
  EXPECT_EQ(trimmed.nodes.size(), two_stages().nodes.size() - 1);
  EXPECT_EQ(trimmed.nodes[trimmed.outputs.at(0)].op, Op::global_pool);
}

TEST(GraphJson, RoundTrips) {
  EXPECT_EQ(nlohmann::json::parse(nlohmann::json(two_stages()).dump()).get<Graph>(), two_stages());
}

TEST(GraphJson, RefusesWhatCouldNotRun) {
  const std::vector<std::pair<std::string, nlohmann::json>> faults{{"/nodes/1/inputs/0", 5},
                                                                   {"/nodes/1/stride", 0},
                                                                   {"/nodes/2/channels", 9},
                                                                   {"/nodes/1/groups", 2},
                                                                   {"/outputs/0", 99}};
  for (const auto& [pointer, value] : faults) {
    nlohmann::json json = two_stages();
    json[nlohmann::json::json_pointer(pointer)] = value;
    EXPECT_THAT([&] { json.get<Graph>(); }, rejects("malformed")) << pointer;
  }
}

TEST(Dropout, DropsAtItsRateAndKeepsTheMean) {
  std::vector<float> mask(100'000);
  draw_dropout_mask(mask, 0.3F, Random(0));
  EXPECT_NEAR(std::ranges::count(mask, 0.0F), 30'000, 500);
  EXPECT_NEAR(std::accumulate(mask.begin(), mask.end(), 0.0), 100'000, 700);
}

}  // namespace
}  // namespace arsl
