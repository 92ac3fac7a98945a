#include "metrics/detection_uncertainty.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"
#include "core/random.h"
#include "metrics/bootstrap.h"
#include "metrics/matching.h"

namespace arsl {
namespace {

// How often each picture is drawn, when as many groups are drawn as there are.
std::vector<uint32_t> resampled_weights(std::span<const int> groups, const std::vector<int>& distinct,
                                        Random random) {
  std::vector<uint32_t> draws(group_limit(groups));
  for (size_t i = 0; i < distinct.size(); ++i) ++draws[distinct[random.below(distinct.size())]];
  std::vector<uint32_t> weights(groups.size());
  std::ranges::transform(groups, weights.begin(), [&](int group) { return draws[group]; });
  return weights;
}

// A draw with no true box has no mAP, and is made again.
std::vector<MeanAp> resampled_maps(std::span<const BoxedPicture> pictures,
                                   const std::vector<PrecisionMeter>& meters, std::span<const int> groups,
                                   const std::vector<int>& distinct) {
  const auto has_box = [&](const std::vector<uint32_t>& weights) {
    for (size_t i = 0; i < pictures.size(); ++i) {
      if (weights[i] > 0 && !pictures[i].truth.empty()) return true;
    }
    return false;
  };
  std::vector<MeanAp> maps(resamples);
  parallel_for(resamples, [&](size_t i) {
    std::vector<uint32_t> weights(pictures.size());
    for (size_t attempt = 0; !has_box(weights); ++attempt)
      weights = resampled_weights(groups, distinct, Random(0).derive(i).derive(attempt));
    maps[i] = weighted_map(meters, weights);
  });
  return maps;
}

void set_interval(Accuracy& result, const std::vector<MeanAp>& maps, double MeanAp::* map, size_t boxes) {
  std::vector<double> values(maps.size());
  std::ranges::transform(maps, values.begin(), map);
  const auto [low, high] = percentile_interval(std::move(values));
  result.low = std::min(low, result.accuracy * wilson_interval(1, static_cast<double>(boxes)).first);
  result.high = std::max(high, result.accuracy);
}

// Both detectors' guesses in one ranking, where picture 2i is the first's view of picture i and 2i + 1 the
// second's.
std::vector<PrecisionMeter> pooled_meters(std::span<const BoxedPicture> first,
                                          std::span<const BoxedPicture> second, int classes) {
  std::vector<BoxedPicture> both;
  for (size_t i = 0; i < first.size(); ++i) both.insert(both.end(), {first[i], second[i]});
  return meters_of(match_boxes(both, classes));
}

double difference_after(const std::vector<PrecisionMeter>& meters, std::span<const int> groups,
                        const std::vector<bool>& swapped) {
  std::vector<uint32_t> weights(2 * groups.size());
  for (size_t i = 0; i < groups.size(); ++i) weights[2 * i + (swapped[groups[i]] ? 1 : 0)] = 1;
  const double first = weighted_map(meters, weights).map50_95;
  for (uint32_t& weight : weights) weight = 1 - weight;
  return std::abs(first - weighted_map(meters, weights).map50_95);
}

}  // namespace

MapIntervals grouped_map(std::span<const BoxedPicture> pictures, int classes, std::span<const int> groups) {
  std::vector<int> distinct(groups.begin(), groups.end());
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  size_t boxes = 0;
  for (const BoxedPicture& picture : pictures) boxes += picture.truth.size();

  const std::vector<PrecisionMeter> meters = meters_of(match_boxes(pictures, classes));
  const MeanAp whole = weighted_map(meters, std::vector<uint32_t>(pictures.size(), 1));
  MapIntervals result{{pictures.size(), distinct.size(), whole.map50},
                      {pictures.size(), distinct.size(), whole.map50_95}};
  if (distinct.size() < 2 || boxes == 0) return result;
  const std::vector<MeanAp> maps = resampled_maps(pictures, meters, groups, distinct);
  set_interval(result.map50, maps, &MeanAp::map50, boxes);
  set_interval(result.map50_95, maps, &MeanAp::map50_95, boxes);
  return result;
}

double paired_map_p_value(std::span<const BoxedPicture> first, std::span<const BoxedPicture> second,
                          int classes, std::span<const int> groups) {
  constexpr double rounding = 1e-12;
  const std::vector<PrecisionMeter> meters = pooled_meters(first, second, classes);
  const double observed = difference_after(meters, groups, std::vector<bool>(group_limit(groups)));
  std::vector<double> differences(resamples);
  parallel_for(resamples, [&](size_t i) {
    Random random = Random(0).derive(i);
    std::vector<bool> swapped(group_limit(groups));
    std::generate(swapped.begin(), swapped.end(), [&] { return random.chance(0.5); });
    differences[i] = difference_after(meters, groups, swapped);
  });
  const auto as_large =
      std::ranges::count_if(differences, [&](double each) { return each >= observed - rounding; });
  // The arrangement that was observed counts too, so the value is never 0.
  return static_cast<double>(as_large + 1) / (resamples + 1);
}

}  // namespace arsl
