#include "graph/passes.h"

#include "engine/examples.h"
#include "graph/builder.h"
#include "graph/fusion.h"
#include "support/support.h"

namespace arsl {
namespace {

std::vector<Op> ops_of(const Graph& graph) {
  std::vector<Op> ops;
  ops.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) ops.push_back(node.op);
  return ops;
}

TEST(Simplify, DropsDropoutRepeatsAndUnreadNodes) {
  GraphBuilder net;
  const NodeId x = net.input(3);
  net.global_pool(x);
  const NodeId first = net.relu(x);
  const Graph graph = simplify_for_inference(net.finish({net.add(first, net.relu(net.dropout(x, 0.5)))}));
  EXPECT_EQ(ops_of(graph), (std::vector{Op::input, Op::activation, Op::add}));
  EXPECT_EQ(graph.nodes.back().inputs, (std::vector{1, 1}));
}

TEST(Simplify, PoolsFirstOnlyWhereTheResultIsTheSame) {
  for (const bool bias : {false, true}) {
    GraphBuilder net;
    const NodeId x = net.conv(net.input(3), "conv", 8, square(1), {.bias = bias});
    const Network network = with_weights(net.finish({net.avg_pool(x, square(3, 2), true)}));
    const Network simple{simplify_for_inference(network.graph), network.weights};
    EXPECT_EQ(simple.graph.nodes.back().op, bias ? Op::avg_pool : Op::conv);
    const Pictures pictures = example_pictures(1);
    EXPECT_LT(relative_error(run_libtorch(simple, 9, pictures)[0], run_libtorch(network, 9, pictures)[0]),
              1e-5);
  }
}

TEST(Fuse, AResidualBlockBecomesOneLayerUnlessItsMiddleIsRead) {
  GraphBuilder net;
  const NodeId x = net.input(3);
  const NodeId middle = net.conv(net.relu(net.batch_norm(x, "before", 1e-5F)), "conv", 3, square(1));
  Network network = with_weights(net.finish({net.relu(net.add(net.batch_norm(middle, "after", 1e-5F), x))}));
  const std::vector<Layer> layers = fuse(network.graph, network.weights, 8);
  ASSERT_EQ(layers.size(), 2);
  EXPECT_EQ(layers.back().node.inputs, (std::vector{x, x}));
  EXPECT_EQ(layers.back().before.activation, Activation::relu);
  EXPECT_EQ(layers.back().after.activation, Activation::relu);
  network.graph.outputs.push_back(middle);
  EXPECT_EQ(fuse(network.graph, network.weights, 8).size(), 4);
}

}  // namespace
}  // namespace arsl
