#include "graph/builder.h"
#include "graph/parameters.h"
#include "graph/surgery.h"
#include "learn/head.h"
#include "learn/libtorch.h"
#include "learn/problem.h"
#include "support/support.h"

namespace arsl {
namespace {

TEST(TorchLearner, AFrozenFrontInsideTheStepEqualsOneAheadOfIt) {
  const EngineOptions libtorch{"cpu", Precision::f32, EngineKind::libtorch};
  GraphBuilder net;
  const NodeId norm = net.batch_norm(net.dense(net.input(40), "front", 16), "norm", 1e-3F);
  const Graph front_graph = net.finish({net.dropout(net.relu(norm), 0.5)});
  const Network front{front_graph, random_weights(front_graph, Random(1))};
  const Graph head_only = head_graph({}, 16, problem_classes);
  const Network head{head_only, random_weights(head_only, Random(2))};

  const auto inside = make_torch_learner_behind(&front, head, plain_objective(), {}, libtorch);
  const auto behind = make_torch_learner(head, plain_objective(), {}, libtorch);
  // The sizes alternate, as an epoch's last batch makes them.
  for (int64_t i = 1; i <= 6; ++i) {
    Batch batch = noisy_batch(i % 2 == 0 ? 8 : 5, 40, Random(i));
    inside->step(batch, {i, 0.01, Random(i)});
    batch.inputs = torch_inference(front, libtorch)(batch.inputs);
    behind->step(batch, {i, 0.01, Random(i)});
  }
  EXPECT_NE(inside->weights(), head.weights);
  EXPECT_EQ(inside->weights(), behind->weights());
}

}  // namespace
}  // namespace arsl
