#include "learn/search.h"
#include "learn/vote.h"
#include "support/support.h"

namespace arsl {
namespace {

using Function = double (*)(const Position&);

// Each has its minimum of 0 at the origin; the test moves it.
double sphere(const Position& x) { return std::inner_product(x.begin(), x.end(), x.begin(), 0.0); }

double booth(const Position& x) { return std::pow(x[0] + 2 * x[1], 2) + std::pow(2 * x[0] + x[1], 2); }

double ackley(const Position& x) {
  double waves = 0;
  for (const double value : x) waves += std::cos(2 * std::numbers::pi * 5 * value);
  const auto n = static_cast<double>(x.size());
  return 20 - 20 * std::exp(-std::sqrt(sphere(x) / n)) + std::numbers::e - std::exp(waves / n);
}

double median_best(SearchMethod method, Function function, const Position& minimum) {
  const auto cost = [&](std::vector<Position> positions) {
    std::vector<double> costs;
    for (Position& x : positions) {
      for (size_t i = 0; i < x.size(); ++i) {
        EXPECT_LE(std::abs(x[i]), 1);
        x[i] -= minimum[i];
      }
      costs.push_back(function(x));
    }
    return costs;
  };
  std::vector<double> bests(9);
  for (size_t seed = 0; seed < bests.size(); ++seed)
    bests[seed] = search(method, minimum.size(), {20, 100}, cost, Random(seed)).cost;
  std::ranges::sort(bests);
  return bests[4];
}

TEST(DeerHunting, ApproachesMinimaThatAreOffCentre) {
  struct Case {
    Function function;
    Position minimum;
    double close;
  };
  for (const Case& test : {Case{sphere, {0.6, -0.3, 0.45, -0.7, 0.2}, 1e-3}, Case{booth, {0.3, 0.7}, 1e-4},
                           Case{ackley, {-0.55, 0.35, 0.7}, 0.3}}) {
    const double hunted = median_best(SearchMethod::deer_hunting, test.function, test.minimum);
    EXPECT_LT(hunted, test.close);
    EXPECT_LT(hunted, median_best(SearchMethod::random, test.function, test.minimum) / 5);
  }
}

TEST(Search, BothMethodsSpendTheSameBudgetFromTheSameStart) {
  std::array<std::vector<Position>, 2> tried;
  for (const SearchMethod method : {SearchMethod::deer_hunting, SearchMethod::random}) {
    std::vector<Position>& positions = tried[static_cast<size_t>(method)];
    const auto cost = [&](const std::vector<Position>& more) {
      positions.insert(positions.end(), more.begin(), more.end());
      std::vector<double> costs(more.size());
      std::ranges::transform(more, costs.begin(), sphere);
      return costs;
    };
    const Candidate best = search(method, 2, {4, 3}, cost, Random(0));
    ASSERT_EQ(positions.size(), 12);
    EXPECT_EQ(best.position, std::ranges::min(positions, {}, sphere));
  }
  EXPECT_EQ(tried[0][3], tried[1][3]);
  EXPECT_NE(tried[0][4], tried[1][4]);
}

TEST(Vote, TheMajorityAndTheMeanCanDiffer) {
  const std::vector<Tensor> members{{{1, 2}, {0.6F, 0.4F}}, {{1, 2}, {0.6F, 0.4F}}, {{1, 2}, {0, 1}}};
  EXPECT_EQ(vote(members, Vote::hard).classes, std::vector{0});
  EXPECT_EQ(vote(members, Vote::soft).classes, std::vector{1});
  EXPECT_FLOAT_EQ(vote(members, Vote::hard).probabilities.values[1], 0.6F);
}

TEST(Vote, ATieGoesToTheLikelierOfTheTiedClasses) {
  const std::vector<Tensor> members{{{1, 3}, {0.5F, 0.05F, 0.45F}}, {{1, 3}, {0, 0.55F, 0.45F}}};
  EXPECT_EQ(vote(members, Vote::hard).classes, std::vector{1});
  EXPECT_EQ(vote(members, Vote::soft).classes, std::vector{2});
}

}  // namespace
}  // namespace arsl
