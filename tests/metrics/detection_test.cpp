#include <numeric>

#include "core/random.h"
#include "metrics/detection_curves.h"
#include "metrics/detection_uncertainty.h"
#include "metrics/matching.h"
#include "support/support.h"

namespace arsl {
namespace {

using Pictures = std::vector<BoxedPicture>;

constexpr Box here{0, 0, 0.5F, 0.5F};
constexpr Box there{0.5F, 0.5F, 1, 1};

std::vector<int> each_alone(const Pictures& pictures) {
  std::vector<int> groups(pictures.size());
  std::iota(groups.begin(), groups.end(), 0);
  return groups;
}

// Each picture has a box that is found with this chance, and a false detection.
Pictures guessed(size_t count, double chance, Random random) {
  Pictures pictures(count);
  for (size_t i = 0; i < count; ++i) {
    const int label = static_cast<int>(i % 2);
    pictures[i].truth = {{here, label}};
    pictures[i].detections = {{there, label, static_cast<float>(random.uniform(0, 0.6))}};
    if (random.chance(chance))
      pictures[i].detections.push_back({here, label, static_cast<float>(random.uniform(0.4, 1))});
  }
  return pictures;
}

TEST(Detection, MatchesACaseWorkedByHand) {
  // In order of confidence: right, false, and right with an IoU of 0.625, which passes three thresholds.
  const Pictures pictures{{8, 8, {{here}}, {{here, 0, 0.9F}, {there, 0, 0.8F}}},
                          {8, 8, {{here}}, {{{0, 0, 0.5F, 0.3125F}, 0, 0.2F}}},
                          {8, 8, {}, {{here, 1, 0.1F}}}};
  const DetectionScores scores = score_detections(pictures, 2);
  const double both = (51 + 50 * 2.0 / 3) / 101;
  EXPECT_NEAR(scores.map50, both, 1e-12);
  EXPECT_NEAR(scores.map50_95, 0.3 * both + 0.7 * 51 / 101, 1e-12);
  EXPECT_FALSE(scores.per_class[1].ap);
  EXPECT_EQ(scores.macro.f1, 0.5);
  EXPECT_EQ(scores.confusion, (Confusion{{1, 0, 1}, {0, 0, 0}, {1, 0, 0}}));

  const BoxCurves curves = detection_curves(pictures, 2).mean;
  EXPECT_NEAR(curves.f1[10].y, 0.8, 1e-12);
  EXPECT_EQ(curves.recall[50].y, 0.5);
  EXPECT_EQ(curves.precision[85].y, 1);
  EXPECT_EQ(curves.precision.back().x, 0.9) << "past the surest detection there is no precision";
}

TEST(Detection, PairsWithinAClassBeforeAcrossClasses) {
  const Pictures pictures{
      {8, 8, {{here, 0}, {there, 0}}, {{here, 1, 0.9F}, {here, 0, 0.5F}, {there, 1, 0.5F}}}};
  EXPECT_EQ(score_detections(pictures, 2).confusion, (Confusion{{1, 1, 0}, {0, 0, 0}, {0, 1, 0}}));
}

TEST(Detection, ScoresNothingAsZero) {
  EXPECT_EQ(mean_average_precision({}, 3).map50, 0);
  EXPECT_EQ(mean_average_precision(Pictures{{8, 8, {{here}}}}, 3).map50, 0);
}

TEST(Detection, CountsAWeightedPictureAsThatManyCopies) {
  Random random(3);
  const Pictures pictures = guessed(30, 0.7, random);
  std::vector<uint32_t> weights;
  Pictures copies;
  for (const BoxedPicture& picture : pictures)
    copies.insert(copies.end(), weights.emplace_back(random.below(4)), picture);
  EXPECT_NEAR(weighted_map(meters_of(match_boxes(pictures, 2)), weights).map50_95,
              mean_average_precision(copies, 2).map50_95, 1e-12);
}

TEST(MapInterval, IsAsWideAsFreshTestSetsVary) {
  std::vector<double> maps(300);
  for (size_t i = 0; i < maps.size(); ++i)
    maps[i] = mean_average_precision(guessed(200, 0.7, Random(i)), 2).map50;
  const Pictures pictures = guessed(200, 0.7, Random(1000));
  const Accuracy map = grouped_map(pictures, 2, each_alone(pictures)).map50;
  EXPECT_NEAR((map.high - map.low) / (2 * 1.96 * spread_of(maps).deviation), 1, 0.2);
}

TEST(Detection, IsFlatteredByFewBoxesToAClass) {
  // Boxes that are too narrow by a random amount, whatever their confidence.
  const auto map_on = [](size_t count, Random random) {
    Pictures pictures = guessed(count, 0.9, random);
    for (BoxedPicture& picture : pictures) picture.detections.back().box.right *= random.uniform(0.6, 1);
    return mean_average_precision(pictures, 2).map50_95;
  };
  std::vector<double> few(300);
  for (size_t i = 0; i < few.size(); ++i) few[i] = map_on(6, Random(i));
  EXPECT_GT(spread_of(few).mean, map_on(4000, Random(0).derive("many")) + 0.03);
}

TEST(MapInterval, GainsNothingFromCopiesAndIsNeverCertain) {
  const Pictures few = guessed(20, 0.7, Random(0));
  Pictures copies;
  std::vector<int> groups;
  for (int i = 0; i < 100; ++i) copies.push_back(few[groups.emplace_back(i / 5)]);
  EXPECT_NEAR(grouped_map(copies, 2, groups).map50.low, grouped_map(few, 2, each_alone(few)).map50.low, 0.02);

  const Pictures faultless(20, {8, 8, {{here}}, {{here}}});
  EXPECT_NEAR(grouped_map(faultless, 1, each_alone(faultless)).map50.low, 0.8389, 1e-4)
      << "Wilson's for 20 of 20";
  EXPECT_EQ(grouped_map(faultless, 1, std::vector(20, 0)).map50.low, 0);
}

TEST(PairedMap, IsTheSignTestWhenOneDetectorFindsMore) {
  const Pictures all(20, {8, 8, {{here}}, {{here}}});
  Pictures fewer = all;
  for (int i = 0; i < 4; ++i) fewer[i].detections.clear();
  EXPECT_NEAR(paired_map_p_value(all, fewer, 1, each_alone(all)), 2.0 / 16, 0.02);
  EXPECT_EQ(paired_map_p_value(all, all, 1, each_alone(all)), 1);
  EXPECT_EQ(paired_map_p_value(all, fewer, 1, std::vector(20, 0)), 1) << "one group is one observation";
}

}  // namespace
}  // namespace arsl
