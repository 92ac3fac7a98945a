#include "data/leakage.h"

#include <algorithm>
#include <set>

#include "core/parallel.h"
#include "data/groups.h"
#include "data/search_cache.h"
#include "data/strata.h"

namespace arsl {
namespace {

// A turned or mirrored copy has another thumbnail.
void mark_copies_of_photos(std::vector<bool>& near, const Dataset& dataset, std::span<const size_t> queries,
                           std::span<const size_t> among) {
  const std::vector<int> photos = sure_photo_groups(dataset);
  std::set<int> present;
  for (const size_t sample : among) present.insert(photos[sample]);
  for (size_t i = 0; i < queries.size(); ++i) near[i] = near[i] || present.contains(photos[queries[i]]);
}

}  // namespace

std::vector<bool> has_near_duplicate(const ScannedDataset& dataset, std::span<const size_t> queries,
                                     std::span<const size_t> among) {
  return has_near_duplicate(dataset, queries, dataset, among);
}

std::vector<bool> has_near_duplicate(const ScannedDataset& dataset, std::span<const size_t> queries,
                                     const ScannedDataset& other, std::span<const size_t> among) {
  if (!has_thumbnails(dataset) || !has_thumbnails(other))
    fail("a search for near-duplicates needs thumbnails");
  const auto search = [&] {
    const ThumbnailTree tree(other.thumbnails, among);
    std::vector<int> found(queries.size());
    parallel_for(queries.size(), [&](size_t i) {
      found[i] = tree.any_near_duplicate(dataset.thumbnails[queries[i]]) ? 1 : 0;
    });
    return found;
  };
  const std::vector<int> found = cached_search(
      {bytes_of(dataset.thumbnails), bytes_of(queries), bytes_of(other.thumbnails), bytes_of(among)},
      queries.size(), search);
  std::vector<bool> near(found.begin(), found.end());
  if (&dataset == &other && has_photos(dataset)) mark_copies_of_photos(near, dataset, queries, among);
  return near;
}

std::vector<int> recording_groups(const ScannedDataset& dataset) {
  if (has_signers(dataset)) return signer_groups(dataset);
  const std::vector<int> bursts = merge_groups(burst_groups(dataset), copy_groups(dataset));
  return has_photos(dataset) ? merge_groups(bursts, photo_groups(dataset)) : bursts;
}

bool has_signers(const Dataset& dataset) {
  return std::ranges::none_of(dataset.samples, &std::string::empty, &Sample::signer);
}

bool is_signer_independent(const Dataset& dataset, const Split& split) {
  if (!has_signers(dataset)) return false;
  std::set<std::string_view> tested;
  for (const size_t sample : samples_in(split, Part::test)) tested.insert(dataset.samples[sample].signer);
  for (size_t i = 0; i < split.size(); ++i) {
    if (split[i] != Part::test && tested.contains(dataset.samples[i].signer)) return false;
  }
  return true;
}

}  // namespace arsl
