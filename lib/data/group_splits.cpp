#include "data/group_splits.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/progress.h"

namespace arsl {
namespace {

// A number of pictures for each class.
using Counts = std::vector<int64_t>;

struct Group {
  std::vector<size_t> samples;
  std::map<int, int64_t> counts;  // by class
  double place = 0;               // the mean of its pictures' places in their classes, from 0 to 1
};

Group group_of(std::vector<size_t> samples, const Dataset& dataset) {
  Group group{std::move(samples)};
  for (const size_t sample : group.samples) ++group.counts[dataset.samples[sample].label];
  return group;
}

Counts counts_in(const Dataset& dataset, const Split& split, Part part) {
  Counts counts(dataset.classes.size());
  for (const size_t sample : samples_in(split, part)) ++counts[dataset.samples[sample].label];
  return counts;
}

// The groups that still train, from which the other parts are taken.
class Pool {
 public:
  Pool(const Dataset& dataset, std::vector<Group> groups)
      : groups_(std::move(groups)),
        split_(dataset.samples.size(), Part::train),
        left_(counts_in(dataset, split_, Part::train)) {}

  const Split& split() const { return split_; }
  const Counts& left() const { return left_; }
  size_t size() const { return groups_.size(); }
  const Group& operator[](size_t index) const { return groups_[index]; }

  bool has(size_t index) const { return split_[groups_[index].samples.front()] == Part::train; }

  // Whether the group is here, and leaves every class at least one picture and `times` what it takes.
  bool can_spare(size_t index, int64_t times = 0) const {
    return has(index) && std::ranges::all_of(groups_[index].counts, [&](const auto& each) {
             return left_[each.first] - each.second >= std::max<int64_t>(times * each.second, 1);
           });
  }

  void move(size_t index, Part part) {
    for (const size_t sample : groups_[index].samples) split_[sample] = part;
    for (const auto& [label, count] : groups_[index].counts)
      left_[label] += part == Part::train ? count : -count;
  }

 private:
  std::vector<Group> groups_;
  Split split_;
  Counts left_;
};

std::optional<size_t> smallest_spare_group(const Pool& pool, int label) {
  std::optional<size_t> best;
  for (size_t i = 0; i < pool.size(); ++i) {
    if (!pool[i].counts.contains(label) || !pool.can_spare(i, 1)) continue;
    if (!best || pool[i].samples.size() <= pool[*best].samples.size()) best = i;
  }
  return best;
}

// Takes the last groups that mostly fit what is wanted. A class whose groups are all too large gives one.
std::vector<size_t> take_from_classes(Pool& pool, Counts wanted, Part part) {
  for (int64_t& count : wanted) count = std::max<int64_t>(count, 1);
  Counts room = wanted;
  std::vector<size_t> taken;
  const auto take = [&](size_t index) {
    pool.move(index, part);
    for (const auto& [label, count] : pool[index].counts) room[label] -= count;
    taken.push_back(index);
  };
  for (size_t i = pool.size(); i-- > 0;) {
    int64_t fitting = 0;
    for (const auto& [label, count] : pool[i].counts) fitting += std::clamp<int64_t>(room[label], 0, count);
    if (2 * fitting > std::ssize(pool[i].samples) && pool.can_spare(i)) take(i);
  }
  for (int label = 0; label < std::ssize(wanted); ++label) {
    if (room[label] < wanted[label]) continue;
    if (const auto index = smallest_spare_group(pool, label)) take(*index);
  }
  return taken;
}

// Folds are taken from the last, each an equal share of what is left, so that all agree on their borders.
void take_fold(Pool& pool, const SplitOptions& options) {
  std::vector<size_t> later;
  for (int fold = options.folds - 1; fold >= std::max(options.fold, 1); --fold) {
    Counts wanted = pool.left();
    for (int64_t& count : wanted) count /= fold + 1;
    const std::vector<size_t> taken = take_from_classes(pool, wanted, Part::test);
    if (fold != options.fold) later.insert(later.end(), taken.begin(), taken.end());
  }
  for (size_t i = 0; options.fold == 0 && i < pool.size(); ++i) {
    if (pool.has(i)) pool.move(i, Part::test);
  }
  for (const size_t index : later) pool.move(index, Part::train);
}

std::vector<Group> in_order_of_place(const Dataset& dataset, const Members& classes,
                                     const std::vector<int>& numbers) {
  std::vector<Group> groups;
  for (std::vector<size_t>& samples : members_of(numbers))
    groups.push_back(group_of(std::move(samples), dataset));
  for (const std::vector<size_t>& files : classes) {
    for (size_t i = 0; i < files.size(); ++i) {
      Group& group = groups[numbers[files[i]]];
      group.place += (i + 0.5) / files.size() / group.samples.size();
    }
  }
  std::ranges::stable_sort(groups, {}, &Group::place);
  return groups;
}

// The classes with no pictures in some part.
std::vector<int> starved_classes(const Dataset& dataset, const Split& split) {
  std::vector<int> labels;
  const std::array parts{counts_in(dataset, split, Part::train), counts_in(dataset, split, Part::validation),
                         counts_in(dataset, split, Part::test)};
  for (int label = 0; label < std::ssize(dataset.classes); ++label) {
    if (std::ranges::any_of(parts, [&](const Counts& counts) { return counts[label] == 0; }))
      labels.push_back(label);
  }
  return labels;
}

Split cut_groups(Pool pool, const Dataset& dataset, const Split& blocked, const SplitOptions& options) {
  Counts validating = counts_in(dataset, blocked, Part::validation);
  if (options.folds > 0) {
    take_fold(pool, options);
    std::ranges::transform(pool.left(), validating.begin(), [](int64_t left) { return (left + 5) / 10; });
  } else {
    take_from_classes(pool, counts_in(dataset, blocked, Part::test), Part::test);
  }
  take_from_classes(pool, validating, Part::validation);
  return pool.split();
}

// In any fold, so that all folds cut the same groups.
std::vector<int> starved_classes(const Pool& pool, const Dataset& dataset, const Split& blocked,
                                 SplitOptions options) {
  std::vector<int> labels;
  for (options.fold = 0; options.fold < std::max(options.folds, 1) && labels.empty(); ++options.fold)
    labels = starved_classes(dataset, cut_groups(pool, dataset, blocked, options));
  return labels;
}

// What a class keeps whole. One with too few groups to reach every part goes on to the next.
enum class Whole { bursts, chains, nothing };

std::vector<int> groups_keeping(const std::vector<Whole>& kept, const Dataset& dataset,
                                std::vector<int> chains, std::vector<int> bursts) {
  const auto count = static_cast<int>(chains.size());
  for (int sample = 0; sample < count; ++sample) {
    const Whole whole = kept[dataset.samples[sample].label];
    if (whole != Whole::bursts) bursts[sample] = count + sample;
    if (whole == Whole::nothing) chains[sample] = count + sample;
  }
  const std::vector<int> groups = merge_groups(chains, bursts);
  return has_photos(dataset) ? merge_groups(groups, photo_groups(dataset)) : groups;
}

void say_what_is_cut(const Dataset& dataset, const std::vector<Whole>& kept) {
  std::vector<std::string> names;
  for (size_t label = 0; label < kept.size(); ++label) {
    if (kept[label] == Whole::nothing) names.push_back(dataset.classes[label].name);
  }
  if (names.empty()) return;
  notice(
      fmt::format("too few distinct pictures to keep near-duplicates on one side, so cut in file order: '{}'",
                  fmt::join(names, "', '")));
}

Pool pool_of_signers(const Dataset& dataset) {
  std::vector<Group> signers;
  for (std::vector<size_t>& samples : members_of(signer_groups(dataset)))
    signers.push_back(group_of(std::move(samples), dataset));
  return {dataset, std::move(signers)};
}

// Takes the last signers, for as long as that brings the part nearer to the size wanted.
void take_signers(Pool& pool, size_t wanted, Part part) {
  size_t taken = 0;
  for (size_t i = pool.size(); i-- > 0;) {
    const size_t size = pool[i].samples.size();
    if (!pool.can_spare(i)) continue;
    if (taken > 0 && 2 * taken + size >= 2 * wanted) return;
    pool.move(i, part);
    taken += size;
  }
}

}  // namespace

Split distinct_split(const ScannedDataset& dataset, const Split& blocked, const SplitOptions& options) {
  const Members classes = in_file_order(dataset);
  const std::vector<int> chains = near_duplicate_groups(dataset);
  const std::vector<int> bursts = burst_groups(dataset);
  std::vector<Whole> kept(classes.size(), Whole::bursts);
  while (true) {
    const Pool pool(dataset,
                    in_order_of_place(dataset, classes, groups_keeping(kept, dataset, chains, bursts)));
    std::vector<int> starved = starved_classes(pool, dataset, blocked, options);
    std::erase_if(starved, [&](int label) { return kept[label] == Whole::nothing; });
    if (starved.empty()) {
      say_what_is_cut(dataset, kept);
      return cut_groups(pool, dataset, blocked, options);
    }
    for (const int label : starved)
      kept[label] = kept[label] == Whole::bursts ? Whole::chains : Whole::nothing;
  }
}

Split validating_signers(const Dataset& dataset, size_t pictures) {
  Pool pool = pool_of_signers(dataset);
  take_signers(pool, pictures, Part::validation);
  return pool.split();
}

Split signer_split(const Dataset& dataset, const Split& blocked, const SplitOptions& options) {
  Pool pool = pool_of_signers(dataset);
  if (options.folds == 0) take_signers(pool, samples_in(blocked, Part::test).size(), Part::test);
  for (size_t i = 0; options.folds > 0 && i < pool.size(); ++i) {
    if (std::cmp_equal(i * options.folds / pool.size(), options.fold)) pool.move(i, Part::test);
  }
  take_signers(pool, samples_in(blocked, Part::validation).size(), Part::validation);
  return pool.split();
}

}  // namespace arsl
