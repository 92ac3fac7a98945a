#include "runs/detector_trust.h"

#include <algorithm>

#include "metrics/detection_uncertainty.h"

namespace arsl {
namespace {

bool has_box(std::span<const BoxedPicture> pictures) {
  return std::ranges::any_of(pictures, [](const BoxedPicture& picture) { return !picture.truth.empty(); });
}

std::map<std::string, SignerScore> score_signers(std::span<const BoxedPicture> pictures, int classes,
                                                 const std::vector<std::string>& signers) {
  std::map<std::string, std::vector<BoxedPicture>> by_signer;
  for (size_t i = 0; i < signers.size(); ++i) by_signer[signers[i]].push_back(pictures[i]);
  std::map<std::string, SignerScore> scores;
  for (const auto& [signer, own] : by_signer) {
    if (has_box(own)) scores[signer] = {own.size(), mean_average_precision(own, classes).map50_95};
  }
  return scores;
}

void add_leakage(Trust& trust, std::span<const BoxedPicture> pictures, int classes,
                 std::span<const int> groups, const std::vector<bool>& leaked) {
  trust.leakage = static_cast<double>(std::ranges::count(leaked, true)) / static_cast<double>(leaked.size());
  std::vector<BoxedPicture> novel;
  std::vector<int> novel_groups;
  for (size_t i = 0; i < pictures.size(); ++i) {
    if (leaked[i]) continue;
    novel.push_back(pictures[i]);
    novel_groups.push_back(groups[i]);
  }
  if (!has_box(novel)) return;
  trust.novel =
      novel.size() == pictures.size() ? trust.test : grouped_map(novel, classes, novel_groups).map50_95;
}

}  // namespace

DetectorTrust assess(std::span<const BoxedPicture> pictures, int classes, const TestOrigins& origins) {
  const std::vector<int> groups = origins.groups_of(pictures.size());
  const MapIntervals intervals = grouped_map(pictures, classes, groups);
  Trust trust{.test = intervals.map50_95,
              .group_kind = origins.group_kind,
              .signer_independent = origins.signer_independent,
              .signers = score_signers(pictures, classes, origins.signers)};
  if (!origins.leaked.empty()) add_leakage(trust, pictures, classes, groups, origins.leaked);
  return {trust, intervals.map50};
}

}  // namespace arsl
