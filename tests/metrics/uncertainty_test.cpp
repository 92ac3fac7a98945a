#include <nlohmann/json.hpp>

#include "core/random.h"
#include "metrics/confidence.h"
#include "support/support.h"

namespace arsl {
namespace {

using nlohmann::json;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::Pointwise;

// Two classifiers' answers on groups of unequal size. A group's chance of a right answer averages 0.75.
struct Answers {
  Hits first;
  Hits second;
  std::vector<int> groups;
  std::vector<float> confidences;

  Answers(int group_count, size_t largest_group, uint64_t seed) {
    Random random(seed);
    for (int group = 0; group < group_count; ++group) {
      const double ease = random.uniform(0.5, 1);
      for (size_t left = 1 + random.below(largest_group); left > 0; --left) {
        first.push_back(random.chance(ease));
        second.push_back(random.chance(ease - 0.05));
        groups.push_back(group);
        confidences.push_back(random.uniform(0.25, 1));
      }
    }
  }
};

TEST(Interval, CoversTheTruthWhereCountingFramesWouldNot) {
  int by_group = 0;
  int by_frame = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const Answers drawn(40, 100, seed);
    const Accuracy found = grouped_accuracy(drawn.first, drawn.groups);
    by_group += found.low < 0.75 && 0.75 < found.high ? 1 : 0;
    by_frame += std::abs(found.accuracy - 0.75) < 1.96 * std::sqrt(0.75 * 0.25 / found.pictures) ? 1 : 0;
  }
  EXPECT_GE(by_group, 88);
  EXPECT_LE(by_frame, 70);
}

TEST(Interval, ClaimsNoCertaintyFromAPerfectScoreOrOneGroup) {
  const Accuracy perfect = grouped_accuracy(Hits(4, true), std::vector{0, 0, 5, 5});
  EXPECT_EQ(perfect.groups, 2);
  EXPECT_NEAR(perfect.low, 4 / (4 + 1.96 * 1.96), 1e-4);
  EXPECT_DOUBLE_EQ(perfect.high, 1);
  EXPECT_THAT(grouped_accuracy({true, true, false, true}, std::vector{0, 0, 0, 0}),
              FieldsAre(4, 1, 0.75, 0, 1));
}

TEST(PairedTest, CountsABurstOnce) {
  const Hits right(6, true);
  const Hits wrong(6, false);
  EXPECT_EQ(paired_p_value(right, wrong, std::vector{0, 1, 2, 3, 4, 5}), 1.0 / 32);
  EXPECT_EQ(paired_p_value(wrong, right, std::vector{0, 0, 0, 1, 1, 1}), 0.5);
  EXPECT_EQ(paired_p_value(right, right, std::vector{0, 1, 2, 3, 4, 5}), 1);
}

TEST(Holm, StepsDownAndNeverReorders) {
  EXPECT_THAT(holm_corrected({0.04, 0.01, 0.6, 0.011, 0.7}),
              Pointwise(DoubleEq(), std::vector{0.12, 0.05, 1.0, 0.05, 1.0}));
}

TEST(Coverage, AnswersTheSurestFirstAndKeepsTiesTogether) {
  EXPECT_THAT(accuracy_by_coverage({false, true, true, false}, std::vector{0.3F, 0.9F, 0.6F, 0.6F}),
              ElementsAre(FieldsAre(0.25, 1), FieldsAre(0.75, 2.0 / 3), FieldsAre(1, 0.5)));
  const Answers many(1000, 1, 0);
  EXPECT_EQ(accuracy_by_coverage(many.first, many.confidences).size(), 100);
}

void expect_same_calibration(const Answers& drawn, const json& theirs) {
  const Reliability ours = reliability(drawn.first, drawn.confidences);
  EXPECT_NEAR(ours.error, theirs["ece"], 1e-12);
  ASSERT_EQ(ours.bins.size(), theirs["bins"].size());
  for (size_t i = 0; i < ours.bins.size(); ++i) {
    EXPECT_NEAR(ours.bins[i].x, theirs["bins"][i][0], 1e-12);
    EXPECT_NEAR(ours.bins[i].y, theirs["bins"][i][1], 1e-12);
  }
  EXPECT_NEAR(log_loss(drawn.confidences), theirs["log_loss"], 1e-12);
}

// Bootstraps differ by their random draws.
void expect_same_interval(const Answers& drawn, const json& theirs) {
  const Accuracy ours = grouped_accuracy(drawn.first, drawn.groups);
  const double tolerance = 0.05 * (ours.high - ours.low);
  const auto bootstrap = theirs["bootstrap"].get<std::pair<double, double>>();
  const auto wilson = theirs["wilson"].get<std::pair<double, double>>();
  EXPECT_NEAR(ours.low, std::min(bootstrap.first, wilson.first), tolerance);
  EXPECT_NEAR(ours.high, std::max(bootstrap.second, wilson.second), tolerance);
}

TEST(Uncertainty, EqualsSciPys) {
  SKIP_WITHOUT_PEERS();
  const Scratch scratch;
  const std::vector cases = {Answers(7, 200, 1), Answers(14, 40, 2), Answers(301, 1, 3), Answers(100, 30, 4)};
  json input;
  for (const Answers& drawn : cases) {
    input.push_back({{"first", drawn.first},
                     {"second", drawn.second},
                     {"groups", drawn.groups},
                     {"confidences", drawn.confidences}});
  }
  const json reference =
      json::parse(run_peer("reference_uncertainty.py", {scratch.write("cases.json", input.dump())}));
  for (size_t i = 0; i < cases.size(); ++i) {
    const Answers& drawn = cases[i];
    const bool exact = i < 3;  // SciPy samples the swaps of 100 groups
    EXPECT_NEAR(paired_p_value(drawn.first, drawn.second, drawn.groups), reference[i]["p"],
                exact ? 1e-12 : 0.01);
    expect_same_interval(drawn, reference[i]);
    expect_same_calibration(drawn, reference[i]);
  }
}

}  // namespace
}  // namespace arsl
