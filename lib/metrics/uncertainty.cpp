#include "metrics/uncertainty.h"

#include <algorithm>

#include "core/random.h"
#include "metrics/bootstrap.h"

namespace arsl {
namespace {

constexpr double tail = 0.025;
constexpr double normal_quantile = 1.959963984540054;  // leaves `tail` above it

// Right answers in the high half and pictures in the low, so that one addition sums both.
using PackedCounts = uint64_t;
constexpr uint64_t low_half = 0xFFFFFFFF;

double share_right(PackedCounts counts) {
  return static_cast<double>(counts >> 32) / static_cast<double>(counts & low_half);
}

std::vector<PackedCounts> count_by_group(const Hits& hits, std::span<const int> groups) {
  std::vector<PackedCounts> counts(group_limit(groups));
  for (size_t i = 0; i < hits.size(); ++i) counts[groups[i]] += (hits[i] ? low_half + 1 : 0) + 1;
  std::erase(counts, 0);
  return counts;
}

// Each half of a random number draws a group.
double resampled_accuracy(const std::vector<PackedCounts>& counts, Random random) {
  const auto draw = [&](uint64_t half) { return counts[half * counts.size() >> 32]; };
  PackedCounts total = counts.size() % 2 == 1 ? draw(random.bits() >> 32) : 0;
  for (size_t pair = 0; pair < counts.size() / 2; ++pair) {
    const uint64_t bits = random.bits();
    total += draw(bits >> 32) + draw(bits & low_half);
  }
  return share_right(total);
}

std::pair<double, double> bootstrap_interval(const std::vector<PackedCounts>& counts) {
  std::vector<double> accuracies(resamples);
  for (size_t i = 0; i < resamples; ++i) accuracies[i] = resampled_accuracy(counts, Random(0).derive(i));
  return percentile_interval(std::move(accuracies));
}

// The chance that the weights which a fair coin keeps add up to no more than `limit`.
double chance_of_at_most(const std::vector<size_t>& weights, size_t limit) {
  std::vector<double> chances(limit + 1);
  std::vector<double> next(limit + 1);
  chances[0] = 1;
  for (const size_t weight : weights) {
    for (size_t sum = 0; sum < std::min(weight, limit + 1); ++sum) next[sum] = chances[sum] / 2;
    for (size_t sum = weight; sum <= limit; ++sum) next[sum] = (chances[sum] + chances[sum - weight]) / 2;
    chances.swap(next);
  }
  return std::accumulate(chances.begin(), chances.end(), 0.0);
}

}  // namespace

size_t group_limit(std::span<const int> groups) { return groups.empty() ? 0 : std::ranges::max(groups) + 1; }

std::pair<double, double> percentile_interval(std::vector<double> values) {
  std::ranges::sort(values);
  const auto beyond = static_cast<size_t>(tail * static_cast<double>(values.size()));
  return {values[beyond], values[values.size() - 1 - beyond]};
}

std::pair<double, double> wilson_interval(double accuracy, double pictures) {
  const double prior = normal_quantile * normal_quantile / pictures;
  const double reach = std::sqrt(prior * accuracy * (1 - accuracy) + prior * prior / 4);
  const auto end = [&](double offset) {
    return std::clamp((accuracy + prior / 2 + offset) / (1 + prior), 0.0, 1.0);
  };
  return {end(-reach), end(reach)};
}

Hits hits_of(std::span<const int> labels, std::span<const int> predicted) {
  Hits hits(labels.size());
  for (size_t i = 0; i < labels.size(); ++i) hits[i] = labels[i] == predicted[i];
  return hits;
}

Accuracy grouped_accuracy(const Hits& hits, std::span<const int> groups) {
  if (hits.empty()) return {};
  const std::vector<PackedCounts> counts = count_by_group(hits, groups);
  Accuracy result{hits.size(), counts.size(), share_right(std::reduce(counts.begin(), counts.end()))};
  if (counts.size() == 1) return result;
  const auto resampled = bootstrap_interval(counts);
  const auto independent = wilson_interval(result.accuracy, static_cast<double>(hits.size()));
  result.low = std::min(resampled.first, independent.first);
  result.high = std::max(resampled.second, independent.second);
  return result;
}

double paired_p_value(const Hits& first, const Hits& second, std::span<const int> groups) {
  std::vector<int> leads(group_limit(groups));
  for (size_t i = 0; i < first.size(); ++i) {
    if (first[i] != second[i]) leads[groups[i]] += first[i] ? 1 : -1;
  }
  std::vector<size_t> margins;
  size_t won = 0;
  size_t lost = 0;
  for (const int lead : leads) {
    if (lead != 0) (lead > 0 ? won : lost) += margins.emplace_back(std::abs(lead));
  }
  return std::min(1.0, 2 * chance_of_at_most(margins, std::min(won, lost)));
}

std::vector<double> holm_corrected(std::vector<double> p_values) {
  std::vector<size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return p_values[i]; });
  double highest = 0;
  for (size_t rank = 0; rank < order.size(); ++rank) {
    double& p = p_values[order[rank]];
    p = highest = std::clamp(p * static_cast<double>(order.size() - rank), highest, 1.0);
  }
  return p_values;
}

}  // namespace arsl
