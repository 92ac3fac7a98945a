#include "data/groups.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "core/parallel.h"
#include "data/search_cache.h"
#include "data/spelling.h"

namespace arsl {
namespace {

// A hand moves between frames, so the next frame may differ by more than a near-duplicate does. So may the
// next person before the same wall; but in photos hardly any file is a near-duplicate of the one before.
int next_frame_limit(const std::vector<int>& steps) {
  const auto repeats = std::ranges::count_if(steps, [](int step) { return step < near_duplicate_limit; });
  const bool is_video = 10 * repeats >= std::ssize(steps);
  return (is_video ? 2 : 1) * near_duplicate_limit;
}

template <typename Key>
std::vector<int> numbered(const std::vector<Key>& keys) {
  std::unordered_map<Key, int> numbers;
  std::vector<int> groups;
  groups.reserve(keys.size());
  for (const Key& key : keys) groups.push_back(numbers.try_emplace(key, numbers.size()).first->second);
  return groups;
}

// A picture is hidden once it is reached, so a long burst costs no more than its length.
std::vector<int> follow_chains(const ScannedDataset& dataset) {
  ThumbnailTree tree(dataset.thumbnails, all_samples(dataset));
  std::vector<int> groups(dataset.samples.size());
  int count = 0;
  for (size_t first = 0; first < groups.size(); ++first) {
    if (tree.is_hidden(first)) continue;
    tree.set_hidden(first, true);
    std::vector<size_t> reached{first};
    for (size_t i = 0; i < reached.size(); ++i) {
      groups[reached[i]] = count;
      for (const size_t sample : tree.near_duplicates(dataset.thumbnails[reached[i]])) {
        tree.set_hidden(sample, true);
        reached.push_back(sample);
      }
    }
    ++count;
  }
  return groups;
}

void sort_as_files(std::vector<size_t>& samples, const Dataset& dataset) {
  std::vector<std::tuple<std::optional<Part>, std::string, size_t>> keys;
  for (const size_t sample : samples) {
    const std::string_view path = dataset.samples[sample].path;
    const std::string_view name = path.substr(path.rfind('/') + 1);
    keys.emplace_back(dataset.samples[sample].part,
                      natural_key(path.substr(0, path.size() - name.size())) + '\0' +
                          numbers_key(name.substr(0, name.rfind('.'))),
                      sample);
  }
  std::ranges::sort(keys);
  for (size_t i = 0; i < keys.size(); ++i) samples[i] = std::get<size_t>(keys[i]);
}

}  // namespace

Members members_of(const std::vector<int>& groups) {
  Members members(groups.empty() ? 0 : std::ranges::max(groups) + 1);
  for (size_t sample = 0; sample < groups.size(); ++sample) members[groups[sample]].push_back(sample);
  return members;
}

size_t size_of(const Members& members) {
  size_t total = 0;
  for (const auto& samples : members) total += samples.size();
  return total;
}

Members in_file_order(const Dataset& dataset) {
  Members members = samples_by_class(dataset);
  parallel_for(members.size(), [&](size_t label) { sort_as_files(members[label], dataset); });
  return members;
}

std::vector<int> signer_groups(const Dataset& dataset) {
  std::map<std::string, std::vector<size_t>> signers;
  for (size_t i = 0; i < dataset.samples.size(); ++i)
    signers[natural_key(dataset.samples[i].signer)].push_back(i);
  std::vector<int> groups(dataset.samples.size());
  int count = 0;
  for (const auto& [name, samples] : signers) {
    for (const size_t sample : samples) groups[sample] = count;
    ++count;
  }
  return groups;
}

int count_signers(const Dataset& dataset) {
  const auto unknown = std::ranges::find_if(dataset.samples, &std::string::empty, &Sample::signer);
  if (unknown != dataset.samples.end()) {
    reject(
        "{} names no signer for {}; give a label CSV with a signer column, or a signer pattern for the file "
        "names",
        dataset.name, unknown->path);
  }
  return std::ranges::max(signer_groups(dataset)) + 1;
}

bool has_photos(const Dataset& dataset) {
  return !std::ranges::all_of(dataset.samples, &std::string::empty, &Sample::photo);
}

std::vector<int> photo_groups(const Dataset& dataset) {
  std::unordered_map<std::string_view, size_t> photos;
  std::vector<size_t> firsts = all_samples(dataset);
  for (size_t& sample : firsts) {
    const std::string& photo = dataset.samples[sample].photo;
    if (!photo.empty()) sample = photos.try_emplace(photo, sample).first->second;
  }
  return numbered(firsts);
}

std::vector<int> copy_groups(const ScannedDataset& dataset) {
  return dataset.hashes.empty() ? numbered(all_samples(dataset)) : numbered(dataset.hashes);
}

std::vector<int> near_duplicate_groups(const ScannedDataset& dataset) {
  return cached_search({bytes_of(dataset.thumbnails)}, dataset.samples.size(),
                       [&] { return follow_chains(dataset); });
}

std::vector<int> burst_groups(const ScannedDataset& dataset) {
  std::vector<size_t> first_frames = all_samples(dataset);
  if (dataset.thumbnails.empty()) return numbered(first_frames);
  for (const std::vector<size_t>& files : in_file_order(dataset)) {
    std::vector<int> steps;
    for (size_t i = 1; i < files.size(); ++i)
      steps.push_back(difference(dataset.thumbnails[files[i - 1]], dataset.thumbnails[files[i]]));
    const int limit = next_frame_limit(steps);
    for (size_t i = 0; i < steps.size(); ++i) {
      if (steps[i] < limit) first_frames[files[i + 1]] = first_frames[files[i]];
    }
  }
  return numbered(first_frames);
}

std::vector<int> merge_groups(const std::vector<int>& first, const std::vector<int>& second) {
  std::vector<int> parents(std::ranges::max(first) + 1);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](int group) {
    for (; parents[group] != group; group = parents[group]) parents[group] = parents[parents[group]];
    return group;
  };
  for (const std::vector<size_t>& samples : members_of(second)) {
    for (const size_t sample : samples) parents[root(first[sample])] = root(first[samples.front()]);
  }
  std::vector<int> roots(first.size());
  std::ranges::transform(first, roots.begin(), root);
  return numbered(roots);
}

}  // namespace arsl
