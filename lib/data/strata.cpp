#include "data/strata.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/progress.h"
#include "data/groups.h"
#include "data/sources.h"

namespace arsl {
namespace {

// With fewer, a part of a tenth gets none.
constexpr size_t least_photos = 10;

}  // namespace

ScannedDataset stratified(ScannedDataset dataset) {
  const size_t rest = dataset.classes.size();
  const auto class_of = [&](const Sample& sample) { return sample.boxes.empty() ? rest : sample.label; };
  std::vector<std::set<std::string_view>> photos(rest + 1);
  for (const Sample& sample : dataset.samples) photos[class_of(sample)].insert(sample.photo);
  std::vector<Class> strata;
  std::map<size_t, int> stratum_of;
  for (size_t label = 0; label < rest; ++label) {
    if (photos[label].size() < least_photos) {
      photos[rest].merge(photos[label]);
    } else {
      stratum_of[label] = static_cast<int>(strata.size());
      strata.push_back(dataset.classes[label]);
    }
  }
  // Too few for a stratum of their own join the last.
  if (strata.empty() || photos[rest].size() >= least_photos)
    strata.push_back({"background and rare classes"});
  for (Sample& sample : dataset.samples) {
    const auto found = stratum_of.find(class_of(sample));
    sample.label = found == stratum_of.end() ? static_cast<int>(strata.size()) - 1 : found->second;
  }
  dataset.classes = std::move(strata);
  return dataset;
}

std::vector<int> sure_photo_groups(const Dataset& dataset) {
  const std::vector<int> photos = photo_groups(dataset);
  std::map<std::pair<int, int>, int> numbers;
  std::vector<int> groups(photos.size());
  for (size_t i = 0; i < groups.size(); ++i) {
    const Sample& sample = dataset.samples[i];
    const int label = dataset.has_boxes ? main_label(sample.boxes) : sample.label;
    groups[i] = numbers.try_emplace({photos[i], label}, numbers.size()).first->second;
  }
  return groups;
}

void unite_photos(Split& split, const Dataset& dataset) {
  if (!has_photos(dataset)) return;
  std::vector<size_t> moved;
  for (const std::vector<size_t>& copies : members_of(sure_photo_groups(dataset))) {
    const Part first = split[std::ranges::min(copies, {}, [&](size_t sample) { return split[sample]; })];
    for (const size_t sample : copies) {
      if (std::exchange(split[sample], first) != first) moved.push_back(sample);
    }
  }
  if (moved.empty()) return;
  notice(fmt::format("pictures moved to join a copy of their photo in an earlier part: {}, such as {}",
                     moved.size(), dataset.samples[moved.front()].path));
}

Dataset subset_of(const Dataset& dataset, const std::vector<size_t>& samples) {
  Dataset subset{.name = dataset.name, .classes = dataset.classes, .has_boxes = dataset.has_boxes};
  for (const size_t sample : samples) subset.samples.push_back(dataset.samples[sample]);
  return subset;
}

void cut_whole_photos(Split& split, const Dataset& dataset,
                      const std::function<void(Split& parts, const Dataset& photos)>& cut) {
  if (!has_photos(dataset)) {
    cut(split, dataset);
    return;
  }
  const std::vector<size_t> training = samples_in(split, Part::train);
  const std::vector<int> photos = photo_groups(subset_of(dataset, training));
  std::vector<size_t> firsts;
  for (const std::vector<size_t>& copies : members_of(photos)) firsts.push_back(training[copies.front()]);
  Split parts(firsts.size(), Part::train);
  cut(parts, subset_of(dataset, firsts));
  for (size_t i = 0; i < training.size(); ++i) split[training[i]] = parts[photos[i]];
}

}  // namespace arsl
