#include <nlohmann/json.hpp>

#include "core/random.h"
#include "metrics/classification.h"
#include "metrics/curves.h"
#include "metrics/projection.h"
#include "support/support.h"

namespace arsl {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

TEST(Score, CountsACaseWorkedByHand) {
  // Class 2 is never predicted, and class 3 never occurs.
  const Scores scores = score(std::vector{0, 0, 0, 1, 1, 2}, std::vector{0, 0, 1, 1, 1, 0}, 4);
  EXPECT_EQ(scores.confusion, (Confusion{{2, 1, 0, 0}, {0, 2, 0, 0}, {1, 0, 0, 0}, {0, 0, 0, 0}}));
  EXPECT_DOUBLE_EQ(scores.accuracy, 4.0 / 6);
  EXPECT_EQ(scores.per_class[2].precision, 0);
  EXPECT_DOUBLE_EQ(scores.per_class[1].specificity, 0.75);
  EXPECT_DOUBLE_EQ(scores.per_class[1].g_measure, std::sqrt(2.0 / 3));
  EXPECT_DOUBLE_EQ(scores.macro.f1, (2.0 / 3 + 0.8) / 3);
  EXPECT_DOUBLE_EQ(scores.weighted.precision, 5.0 / 9);
}

TEST(Score, GivesTheDeerHuntingPapersFirstRun) {
  const std::vector<int> right_of_100 = {68, 78, 81, 88, 83};
  std::vector<int> labels;
  std::vector<int> predicted;
  for (int i = 0; i < 500; ++i) {
    labels.push_back(i / 100);
    predicted.push_back(i % 100 < right_of_100[i / 100] ? i / 100 : (i / 100 + 1 + i % 4) % 5);
  }
  const Scores scores = score(labels, predicted, 5);
  EXPECT_NEAR(scores.macro.recall, 0.7960, 1e-12);
  EXPECT_NEAR(scores.macro.specificity, 0.9490, 1e-12);
  EXPECT_NEAR(scores.one_vs_rest_accuracy, 0.9184, 1e-12);
}

TEST(Score, RefusesLabelsThatDoNotFit) {
  EXPECT_THROW(score(std::vector{0, 2}, std::vector{0, 1}, 2), std::runtime_error);
  EXPECT_THROW(score(std::vector{0, 1}, std::vector{0, -1}, 2), std::runtime_error);
  EXPECT_THROW(score(std::vector{0, 1}, std::vector{0}, 2), std::runtime_error);
}

TEST(Spread, IsThatOfASample) {
  EXPECT_DOUBLE_EQ(spread_of(std::vector{1.0, 3.0, 5.0}).mean, 3);
  EXPECT_DOUBLE_EQ(spread_of(std::vector{1.0, 3.0, 5.0}).deviation, 2);
  EXPECT_EQ(spread_of(std::vector{7.0}).deviation, 0);
}

TEST(PrincipalPlane, FindsTheAxesOfASlantedCross) {
  const Tensor points({4, 3}, {7, 9, 1, -5, -7, 1, 1, 1, 3, 1, 1, -1});
  EXPECT_THAT(principal_plane(points).values, Pointwise(FloatNear(1e-5), {10, 0, -10, 0, 0, 2, 0, -2}));
  EXPECT_THAT(principal_plane(Tensor({2, 1}, {1, 3})).values, ElementsAre(-1, 0, 1, 0));
}

// Class 0 is never predicted, class 1 is predicted but absent, and class 2 is neither. Scores take few
// values, so many tie.
struct AwkwardCase {
  std::vector<int> labels;
  std::vector<int> predicted;
  Tensor probabilities;
  int classes;

  explicit AwkwardCase(uint64_t seed) : classes(static_cast<int>(5 + seed % 6)) {
    Random random(seed);
    const size_t levels = seed % 2 == 0 ? 5 : 1000;
    probabilities = Tensor({static_cast<int64_t>(60 + random.below(100)), classes});
    for (size_t i = 0; i < probabilities.rows(); ++i) {
      const int drawn = 2 + static_cast<int>(random.below(classes - 2));
      labels.push_back(drawn == 2 ? 0 : drawn);
      const auto row = probabilities.row(i);
      for (float& value : row) value = static_cast<float>(random.below(levels)) / levels;
      if (random.chance(0.5)) row[labels.back()] += 0.5;
      const int best = argmax(row);
      predicted.push_back(best < 3 ? 1 : best);
    }
  }
};

// The chance that a positive outscores a negative, with ties counting half.
double rank_statistic(const AwkwardCase& drawn, int label) {
  double wins = 0;
  double pairs = 0;
  for (size_t i = 0; i < drawn.labels.size(); ++i) {
    for (size_t j = 0; j < drawn.labels.size(); ++j) {
      if (drawn.labels[i] != label || drawn.labels[j] == label) continue;
      const float margin = drawn.probabilities.row(i)[label] - drawn.probabilities.row(j)[label];
      wins += margin > 0 ? 1 : margin == 0 ? 0.5 : 0;
      ++pairs;
    }
  }
  return wins / pairs;
}

TEST(Metrics, KeepTheirIdentitiesOnRandomCases) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const AwkwardCase drawn(seed);
    const Scores scores = score(drawn.labels, drawn.predicted, drawn.classes);
    EXPECT_NEAR(scores.weighted.recall, scores.accuracy, 1e-12);
    EXPECT_NEAR(scores.one_vs_rest_accuracy, 1 - 2 * (1 - scores.accuracy) / (drawn.classes - 1), 1e-12);
    EXPECT_NEAR(class_curves(drawn.labels, drawn.probabilities, 3)->roc.area, rank_statistic(drawn, 3),
                1e-12);
    EXPECT_FALSE(class_curves(drawn.labels, drawn.probabilities, 1));
  }
}

bool passes_through(const json& points, Point point) {
  return std::ranges::any_of(points, [&](const json& other) {
    return std::hypot(other[0].get<double>() - point.x, other[1].get<double>() - point.y) < 1e-12;
  });
}

void expect_same_curves(const std::optional<ClassCurves>& ours, const json& theirs) {
  ASSERT_EQ(ours.has_value(), !theirs.is_null());
  if (!ours) return;
  EXPECT_NEAR(ours->roc.area, theirs["roc_area"], 1e-12);
  EXPECT_NEAR(ours->precision_recall.area, theirs["average_precision"], 1e-12);
  for (const Point corner : ours->roc.corners) EXPECT_TRUE(passes_through(theirs["roc"], corner));
  // Each step ends on one of their points.
  for (size_t i = 1; i < ours->precision_recall.corners.size(); i += 2) {
    EXPECT_TRUE(passes_through(theirs["precision_recall"], ours->precision_recall.corners[i]));
  }
}

TEST(Metrics, EqualScikitLearns) {
  SKIP_WITHOUT_PEERS();
  const Scratch scratch;
  const std::vector cases = {AwkwardCase(0), AwkwardCase(1), AwkwardCase(4), AwkwardCase(5)};
  json input;
  for (const AwkwardCase& drawn : cases) {
    input.push_back({{"labels", drawn.labels},
                     {"predicted", drawn.predicted},
                     {"probabilities", drawn.probabilities.values}});
  }
  const json reference =
      json::parse(run_peer("reference_metrics.py", {scratch.write("cases.json", input.dump())}));
  for (size_t i = 0; i < cases.size(); ++i) {
    const AwkwardCase& drawn = cases[i];
    const json ours = json(score(drawn.labels, drawn.predicted, drawn.classes)).flatten();
    const json theirs = reference[i]["scores"].flatten();
    for (const auto& [name, value] : theirs.items()) EXPECT_NEAR(ours.at(name), value, 1e-12) << name;
    for (int label = 0; label < drawn.classes; ++label) {
      expect_same_curves(class_curves(drawn.labels, drawn.probabilities, label),
                         reference[i]["curves"][label]);
    }
    EXPECT_THAT(principal_plane(drawn.probabilities).values,
                Pointwise(FloatNear(1e-5), reference[i]["plane"].get<std::vector<float>>()));
  }
}

}  // namespace
}  // namespace arsl
