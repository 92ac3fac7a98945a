#include "learn/trainer.h"

#include "learn/problem.h"
#include "support/support.h"

namespace arsl {
namespace {

constexpr int features = 12;

class TrainerTest : public testing::Test {
 protected:
  TrainerTest() {
    training.samples = Random(0).permutation(41);
    training.load_batch = [this](std::span<const size_t> samples, int64_t /*step*/, Batch& batch) {
      batch = {{Tensor({std::ssize(samples), features})}};
      for (const size_t sample : samples) {
        std::ranges::copy(data.inputs[0].row(sample), batch.inputs[0].row(batch.labels.size()).begin());
        batch.labels.push_back(data.labels[sample]);
      }
      batches.emplace_back(samples.begin(), samples.end());
    };
    training.validate = [this](const Tensors& weights) {
      validated.push_back(weights);
      Tally tally;
      evaluate_objective(plain_objective(), dense_inference(head.graph, weights)(held_out.inputs),
                         held_out.labels, tally);
      return tally.figures("val");
    };
  }

  Trained run(bool libtorch = false) {
    const auto learner = libtorch ? make_torch_learner(head, plain_objective(), {}, {.device = "cpu"})
                                  : make_dense_learner(head, plain_objective(), {});
    return train(*learner, training, options);
  }

  Network head = new_head({.hidden = {16}}, features);
  Batch data = noisy_batch(41, features, Random(2));
  Batch held_out = noisy_batch(60, features, Random(3));
  TrainOptions options{.epochs = 12, .batch_size = 10, .lr = 0.05};
  Training training;
  std::vector<std::vector<size_t>> batches;
  std::vector<Tensors> validated;
};

TEST_F(TrainerTest, AnEpochSeesEachSampleOnceAndHasNoBatchOfOne) {
  options.epochs = 2;
  run();
  ASSERT_EQ(batches.size(), 8);
  EXPECT_EQ(batches[3].size(), 11);
  EXPECT_NE(batches[0], batches[4]);
  std::vector<size_t> seen;
  for (size_t i = 0; i < 4; ++i) seen.insert(seen.end(), batches[i].begin(), batches[i].end());
  EXPECT_THAT(seen, testing::UnorderedElementsAreArray(training.samples));
}

TEST_F(TrainerTest, ShortEpochsTakeTheSamplesInTurn) {
  options = {.epochs = 41, .epoch_size = 6, .batch_size = 6};
  run();
  std::vector<int> visits(41);
  for (const auto& batch : batches) {
    for (const size_t sample : batch) ++visits[sample];
  }
  EXPECT_THAT(visits, testing::Each(6));
}

TEST_F(TrainerTest, DrawsSamplesByTheirChances) {
  training.chances.assign(41, 1);
  training.chances[0] = 40;
  run();
  ptrdiff_t visits = 0;
  for (const auto& batch : batches) visits += std::ranges::count(batch, training.samples[0]);
  EXPECT_NEAR(visits, 12 * 41 / 2.0, 35);
}

TEST_F(TrainerTest, KeepsTheBestEpochAndStopsWhenPatienceRunsOut) {
  options.epochs = 200;
  options.patience = 5;
  const Trained trained = run();
  EXPECT_EQ(std::ssize(trained.history), trained.best_epoch + 5);
  EXPECT_EQ(trained.weights, validated[trained.best_epoch - 1]);
  const double best = trained.history[trained.best_epoch - 1].at("val_accuracy");
  EXPECT_GT(best, 0.4);
  for (const Figures& epoch : trained.history) EXPECT_LE(epoch.at("val_accuracy"), best);
}

TEST_F(TrainerTest, ResumesFromAnyEpochToTheSameBits) {
  options = {.epochs = 30,
             .batch_size = 10,
             .lr = 0.05,
             .schedule = Schedule::cosine,
             .warmup = 1,
             .averaging = 1,
             .patience = 3};
  const auto validate = training.validate;
  for (const bool libtorch : {false, true}) {
    const Scratch scratch;
    training.validate = validate;
    training.checkpoint.clear();
    const Trained whole = run(libtorch);

    // Every attempt gets one epoch further, and is then stopped in the next.
    training.checkpoint = scratch / "state";
    training.checkpoint_seconds = 0;
    int epochs = 0;
    training.validate = [&](const Tensors& weights) {
      if (++epochs % 2 == 0) reject("stopped");
      return validate(weights);
    };
    for (size_t i = 1; i < whole.history.size(); ++i) ASSERT_THAT([&] { run(libtorch); }, rejects("stopped"));
    const Trained resumed = run(libtorch);
    EXPECT_EQ(resumed.weights, whole.weights);
    EXPECT_EQ(resumed.history, whole.history);
    EXPECT_EQ(resumed.best_epoch, whole.best_epoch);
  }
}

TEST_F(TrainerTest, AveragingHalvesAnEpochsWeightEachHalfLife) {
  options = {.epochs = 2, .batch_size = 41, .lr = 0.05};
  run();
  options.averaging = 1;
  run();
  const auto value = [&](size_t call) { return validated[call].at("head.classifier.bias").values[0]; };
  EXPECT_FLOAT_EQ(value(2), value(0));
  EXPECT_FLOAT_EQ(value(3), (value(0) + 2 * value(1)) / 3);
}

TEST_F(TrainerTest, ALossThatIsNotFiniteFailsTheRun) {
  data.inputs[0].values[5] = NAN;
  EXPECT_THROW(run(), Diverged);
}

TEST(LearningRate, WarmsUpThenFollowsACosine) {
  const TrainOptions options{.epochs = 5, .lr = 2, .schedule = Schedule::cosine, .warmup = 1};
  EXPECT_DOUBLE_EQ(learning_rate(options, 0, 10), 0.2);
  EXPECT_DOUBLE_EQ(learning_rate(options, 10, 10), 2);
  EXPECT_DOUBLE_EQ(learning_rate(options, 30, 10), 1);
  EXPECT_LT(learning_rate(options, 49, 10), 0.01);
}

TEST(ClassWeights, AreScikitLearnsBalancedOnes) {
  EXPECT_THAT(balanced_weights(std::vector{0, 0, 0, 1}, 2), testing::ElementsAre(4.0F / 6, 2.0F));
}

}  // namespace
}  // namespace arsl
