#include <hwy/highway.h>

#include <nlohmann/json.hpp>

#include "core/safetensors.h"
#include "graph/surgery.h"
#include "learn/problem.h"
#include "support/support.h"
#include "zoo/zoo.h"

namespace arsl {
namespace {

using testing::FloatNear;
using testing::Pointwise;

const EngineOptions libtorch{.device = "cpu", .kind = EngineKind::libtorch};

float largest_difference(const Tensors& a, const Tensors& b) {
  float largest = 0;
  for (const auto& [name, tensor] : a) {
    const std::vector<float>& other = b.at(name).values;
    for (size_t i = 0; i < other.size(); ++i)
      largest = std::max(largest, std::abs(tensor.values[i] - other[i]));
  }
  return largest;
}

// Steps both learners through batches of awkward sizes.
void expect_same_steps(const Network& head, const Objective& objective, const UpdateRule& rule, double rate,
                       float tolerance) {
  const auto dense = make_dense_learner(head, objective, rule);
  const auto torch = make_torch_learner(head, objective, rule, libtorch);
  int64_t number = 0;
  for (const int rows : {7, 1, 67, 16}) {
    const Batch batch = noisy_batch(rows, head.graph.nodes[0].channels, Random(rows));
    const Step step{++number, rate, Random(rows)};
    dense->step(batch, step);
    torch->step(batch, step);
  }
  EXPECT_LT(largest_difference(dense->weights(), torch->weights()), tolerance);
  EXPECT_GT(largest_difference(dense->weights(), head.weights), 20 * tolerance);
  const Figures expected = torch->take_tally().figures("train");
  const Figures found = dense->take_tally().figures("train");
  ASSERT_EQ(found.size(), expected.size());
  for (const auto& [name, value] : found) EXPECT_NEAR(value, expected.at(name), 1e-4) << name;
}

std::vector<HeadOptions> every_head() {
  std::vector<HeadOptions> heads{{.hidden = {}}, {.hidden = {250}}, {.hidden = {70, 33, 9}, .dropout = 0.2}};
  for (const auto variant :
       {AutoencoderVariant::encoder, AutoencoderVariant::decoder, AutoencoderVariant::both}) {
    heads.push_back({HeadType::autoencoder, {90, 40, 11}, 0.3, variant});
  }
  return heads;
}

// With plain SGD the weights move by exactly the gradients.
TEST(DenseLearner, HasLibTorchsGradientsForEveryHeadAtEveryVectorWidth) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const HeadOptions& head : every_head()) {
      SCOPED_TRACE(fmt::format("{} {} {}", hwy::TargetName(target), head.hidden, name_of(head.variant)));
      expect_same_steps(new_head(head, 130), plain_objective(), {Optimizer::sgd, 0}, 0.02, 2e-6F);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(DenseLearner, HandlesFeaturesWiderThanOnePass) {
  expect_same_steps(new_head({.hidden = {20}}, 4032), plain_objective(), {Optimizer::sgd, 0}, 0.002, 2e-6F);
}

TEST(DenseLearner, FollowsLibTorchForEveryRuleAndLoss) {
  for (const Optimizer optimizer : {Optimizer::adam, Optimizer::adamw, Optimizer::sgd}) {
    for (const Loss loss : {Loss::cross_entropy, Loss::binary_cross_entropy, Loss::squared_error}) {
      SCOPED_TRACE(name_of(optimizer) + " " + name_of(loss));
      expect_same_steps(new_head({HeadType::autoencoder, {30, 10}}, 40),
                        {loss, 0.1F, 0.5F, {1, 2, 0.5, 1, 3}}, {optimizer, 0.9, 0.1}, 0.005, 1e-4F);
    }
  }
}

TEST(DenseInference, AgreesWithLibTorch) {
  for (const HeadOptions& options : every_head()) {
    const Network head = new_head(options, 130);
    const Batch batch = noisy_batch(70, 130, Random(0));
    const std::vector<Tensor> expected = torch_inference(head, libtorch)(batch.inputs);
    const std::vector<Tensor> found = dense_inference(head.graph, head.weights)(batch.inputs);
    for (size_t i = 0; i < expected.size(); ++i)
      EXPECT_THAT(found.at(i).values, Pointwise(FloatNear(1e-4F), expected[i].values));
  }
}

TEST(TorchLearner, MixedPrecisionStaysNearF32) {
  const Network head = new_head({}, 40);
  const auto loss_at = [&](Precision precision) {
    const auto learner =
        make_torch_learner(head, plain_objective(), {}, {"cpu", precision, EngineKind::libtorch});
    for (int64_t i = 1; i <= 10; ++i) learner->step(noisy_batch(32, 40, Random(i)), {i, 0.01, Random(i)});
    return learner->take_tally().figures("train").at("train_loss");
  };
  EXPECT_NEAR(loss_at(Precision::bf16), loss_at(Precision::f32), 0.02);
  EXPECT_NE(loss_at(Precision::bf16), loss_at(Precision::f32));
}

TEST(TorchLearner, ATeacherWhoKnowsNothingIsLabelSmoothing) {
  const Network head = new_head({}, 40);
  Batch batch = noisy_batch(8, 40, Random(0));
  Objective smoothed = plain_objective();
  smoothed.label_smoothing = 0.5F;
  const auto alone = make_torch_learner(head, smoothed, {Optimizer::sgd}, libtorch);
  alone->step(batch, {1, 0.1, Random(0)});
  batch.taught = Tensor({8, problem_classes}, 1.0F / problem_classes);
  const auto taught = make_torch_learner(head, plain_objective(), {Optimizer::sgd}, libtorch);
  taught->step(batch, {1, 0.1, Random(0)});
  EXPECT_LT(largest_difference(taught->weights(), alone->weights()), 1e-6);
}

TEST(Head, TheAutoencoderIsDenselyConnectedAndMirrored) {
  std::vector<Dims> shapes;
  for (const Parameter& parameter :
       parameters_of(head_graph({HeadType::autoencoder, {786, 384, 174}}, 1536, 32))) {
    if (parameter.shape.size() == 2) shapes.push_back(parameter.shape);
  }
  EXPECT_EQ(shapes,
            (std::vector<Dims>{
                {786, 1536}, {384, 2322}, {174, 2706}, {384, 174}, {786, 558}, {1536, 1344}, {32, 2880}}));
}

TEST(Head, TheStandardiserLearnsFromItsRowsOnlyAndEqualsItsLayer) {
  Tensor features({3, 2}, {1, 5, 3, 5, 101, 6});
  const Standardiser standardiser(features, std::vector<size_t>{0, 1});
  const Tensor by_layer = torch_inference(standardiser.network(), libtorch)({features}).front();
  standardiser.apply(features);
  EXPECT_THAT(features.values, Pointwise(FloatNear(1e-3F), {-1.0F, 0.0F, 1.0F, 0.0F, 99.0F, 1.0F}));
  EXPECT_THAT(by_layer.values, Pointwise(FloatNear(1e-4F), features.values));
}

class FineTuning : public testing::TestWithParam<std::array<const char*, 3>> {};

TEST_P(FineTuning, TenStepsGivePyTorchsLosses) {
  SKIP_WITHOUT_PEERS();
  const auto [backbone, timm_name, optimizer] = GetParam();
  const Scratch scratch;
  const auto expected =
      nlohmann::json::parse(run_peer("reference_training.py", {timm_name, optimizer, scratch / "case"}));
  const SafetensorsReader file(scratch / "case");
  const Graph body = find_backbone(backbone).graph();
  const Graph graph =
      chain(body, head_graph({.hidden = {}, .dropout = 0}, body.output_channels(), problem_classes));
  Objective objective = plain_objective();
  objective.label_smoothing = 0.1F;
  const auto learner = make_torch_learner({graph, file.floats_under("weights/")}, objective,
                                          {from_name<Optimizer>(optimizer), 0.9, 0.01}, libtorch);
  const std::vector<int64_t> labels = file.integers("labels");
  ASSERT_GT(expected["losses"].at(0).get<double>() - expected["losses"].at(9).get<double>(), 0.05);
  for (int64_t step = 0; step < 10; ++step) {
    learner->step({{file.floats("pictures")}, {labels.begin(), labels.end()}},
                  {step + 1, expected["rate"], Random(0)});
    EXPECT_NEAR(learner->take_tally().figures("train").at("train_loss"),
                expected["losses"][step].get<double>(), 1e-3)
        << step;
  }
  EXPECT_LT(largest_difference(file.floats_under("statistics/"), learner->weights()), 1e-3);
}

INSTANTIATE_TEST_SUITE_P(Backbones, FineTuning,
                         testing::Values(std::array{"resnet18", "resnet18", "sgd"},
                                         std::array{"efficientnetb0", "tf_efficientnet_b0", "adamw"}));

}  // namespace
}  // namespace arsl
