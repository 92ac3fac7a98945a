#include "data/split.h"

#include <algorithm>
#include <unordered_map>

#include "core/progress.h"
#include "core/random.h"
#include "core/text.h"
#include "data/group_splits.h"
#include "data/leakage.h"
#include "data/sources.h"
#include "data/spelling.h"
#include "data/split_file.h"
#include "data/strata.h"

namespace arsl {
namespace {

// Shares are counted in millionths, so that rounding is exact.
constexpr size_t whole = 1'000'000;
constexpr size_t tenth = whole / 10;

size_t share_of(size_t count, size_t share) { return (count * share + whole - 1) / whole; }

struct Ratio {
  size_t test;
  size_t validation;
  bool of_the_rest;  // whether the validation share is of what the test part leaves

  size_t validation_of_all() const { return of_the_rest ? share_of(whole - test, validation) : validation; }
};

Ratio parse_ratio(const std::string& text) {
  std::vector<double> numbers;
  for (const std::string& piece : split(text, ':')) numbers.push_back(parse_number(piece).value_or(0));
  const double sum = std::accumulate(numbers.begin(), numbers.end(), 0.0);
  const auto is_sum = [&](double total) { return std::abs(sum - total) < 1e-6; };
  if (numbers.size() < 2 || numbers.size() > 3 || std::ranges::min(numbers) < sum / 1e4 ||
      !(is_sum(100) || is_sum(10) || is_sum(1))) {
    reject(
        "the ratio '{}' must be two or three positive shares that add up to 100, such as 80:20 or 70:20:10",
        text);
  }
  const auto share = [&](double number) { return static_cast<size_t>(std::llround(number / sum * whole)); };
  const size_t test = share(numbers.back());
  if (numbers.size() == 3) return {test, share(numbers[1]), false};
  return {test, test == 2 * tenth ? 2 * tenth : tenth, true};
}

Ratio ratio_of(const SplitOptions& options) {
  if (!options.ratio.empty()) return parse_ratio(options.ratio);
  return parse_ratio(options.method == SplitMethod::random ? "80:20" : "80:10:10");
}

Members shuffled(const Dataset& dataset, uint64_t seed) {
  Members members = samples_by_class(dataset);
  for (size_t label = 0; label < members.size(); ++label) {
    Random(seed).derive("split").derive(dataset.classes[label].name).shuffle(members[label]);
  }
  return members;
}

Members still_training(Members members, const Split& split) {
  for (auto& samples : members)
    std::erase_if(samples, [&](size_t sample) { return split[sample] != Part::train; });
  return members;
}

// Shares `total` among the classes by largest remainder. Where it can, each gives one and keeps `spare`.
std::vector<int64_t> apportion(const Members& members, int64_t total, int64_t spare) {
  const auto all = static_cast<int64_t>(std::max<size_t>(size_of(members), 1));
  const auto most = [&](size_t label) { return std::max<int64_t>(std::ssize(members[label]) - spare, 0); };
  std::vector<int64_t> counts(members.size());
  for (size_t label = 0; label < counts.size(); ++label) {
    counts[label] = std::min(std::max<int64_t>(std::ssize(members[label]) * total / all, 1), most(label));
  }
  const int64_t missing = total - std::accumulate(counts.begin(), counts.end(), int64_t{0});
  const int64_t step = missing > 0 ? 1 : -1;
  const auto claim = [&](size_t label) {
    return step * (std::ssize(members[label]) * total - counts[label] * all);
  };
  for (int64_t moved = 0; moved != missing; moved += step) {
    std::optional<size_t> best;
    for (size_t label = 0; label < counts.size(); ++label) {
      const int64_t count = counts[label] + step;
      if (count >= 1 && count <= most(label) && (!best || claim(label) > claim(*best))) best = label;
    }
    if (!best) break;
    counts[*best] += step;
  }
  return counts;
}

// Moves `total` samples, from the end of each class, to the part.
void hold_out(Split& split, const Members& members, size_t total, Part part) {
  const auto counts = apportion(members, static_cast<int64_t>(total), part == Part::test ? 2 : 1);
  for (size_t label = 0; label < members.size(); ++label) {
    for (const size_t sample : std::span(members[label]).last(counts[label])) split[sample] = part;
  }
}

void hold_out_validation(Split& split, const Members& members) {
  const Members rest = still_training(members, split);
  hold_out(split, rest, share_of(size_of(rest), tenth), Part::validation);
}

void cut_stratified(Split& split, const Members& members, const Ratio& ratio) {
  hold_out(split, members, share_of(split.size(), ratio.test), Part::test);
  const Members rest = still_training(members, split);
  hold_out(split, rest, share_of(ratio.of_the_rest ? size_of(rest) : split.size(), ratio.validation),
           Part::validation);
}

void cut_blocks(Split& split, const Members& members, const Ratio& ratio) {
  for (const auto& samples : members) {
    const size_t first_test = share_of(samples.size(), whole - ratio.test);
    const size_t first_validation = share_of(samples.size(), whole - ratio.test - ratio.validation_of_all());
    for (size_t i = first_validation; i < samples.size(); ++i) {
      split[samples[i]] = i < first_test ? Part::validation : Part::test;
    }
  }
}

void cut_fold(Split& split, const Members& members, const SplitOptions& options) {
  const auto folds = static_cast<size_t>(options.folds);
  size_t dealt = 0;  // carried from class to class, so that random folds differ in size by one at most
  for (const auto& samples : members) {
    for (size_t i = 0; i < samples.size(); ++i) {
      const size_t fold =
          options.method == SplitMethod::random ? dealt++ % folds : i * folds / samples.size();
      if (std::cmp_equal(fold, options.fold)) split[samples[i]] = Part::test;
    }
  }
  hold_out_validation(split, members);
}

// Rows for pictures that the dataset lacks are passed over: it may have been limited since.
Split parts_in_file(const Dataset& dataset, const fs::path& file) {
  const CsvTable table = read_csv(file);
  const std::unordered_map<std::string, size_t> rows = rows_of_split(table);
  const size_t part = table.column("part");
  Split split;
  for (const Sample& sample : dataset.samples) {
    const auto found = rows.find(comparable_path(sample.path));
    if (found == rows.end()) reject("{} gives no part for {}", file.string(), sample.path);
    split.push_back(part_in(table, found->second, part));
  }
  return split;
}

Split own_parts(const Dataset& dataset) {
  Split split;
  for (const Sample& sample : dataset.samples) {
    if (!sample.part) {
      reject(
          "{} gives no part for {}; the method 'given' needs train/ and test/ folders, a part column or a "
          "split file",
          dataset.name, sample.path);
    }
    split.push_back(*sample.part);
  }
  unite_photos(split, dataset);
  return split;
}

// A tenth of a box dataset's training pictures, by signer where that leaves any.
void validate_on_signers(Split& split, const Dataset& dataset) {
  const std::vector<size_t> training = samples_in(split, Part::train);
  const Split parts = validating_signers(subset_of(dataset, training), share_of(training.size(), tenth));
  for (size_t i = 0; i < training.size(); ++i) split[training[i]] = parts[i];
}

// Validates on the last training pictures if nothing else does.
Split completed(Split split, const Dataset& dataset) {
  const auto validates = [&] { return std::ranges::count(split, Part::validation) > 0; };
  if (!validates() && has_photos(dataset) && has_signers(dataset)) validate_on_signers(split, dataset);
  if (!validates()) {
    cut_whole_photos(split, dataset, [](Split& parts, const Dataset& photos) {
      hold_out_validation(parts, in_file_order(photos));
    });
  }
  for (const Part part : {Part::test, Part::validation}) {
    if (!samples_in(split, part).empty()) continue;
    reject("this split of {} leaves no pictures to {} on", dataset.name,
           part == Part::test ? "test" : "validate");
  }
  if (dataset.has_boxes) return split;
  const Members training = still_training(samples_by_class(dataset), split);
  for (size_t label = 0; label < training.size(); ++label) {
    if (training[label].empty())
      reject("the class '{}' has no training pictures in this split", dataset.classes[label].name);
  }
  return split;
}

// With only one part held out, that part tests: the best epoch must not be chosen on it.
Split given_split(const Dataset& dataset, const SplitOptions& options) {
  Split split = options.file.empty() ? own_parts(dataset) : parts_in_file(dataset, options.file);
  if (samples_in(split, Part::test).empty()) std::ranges::replace(split, Part::validation, Part::test);
  return completed(split, dataset);
}

// The split that looks at nothing but classes and names.
Split plain_split(const Dataset& dataset, const SplitOptions& options) {
  const bool random = options.method == SplitMethod::random;
  Split split(dataset.samples.size(), Part::train);
  cut_whole_photos(split, dataset, [&](Split& parts, const Dataset& photos) {
    const Members members = random ? shuffled(photos, options.seed) : in_file_order(photos);
    if (options.folds > 0) {
      cut_fold(parts, members, options);
    } else {
      (random ? cut_stratified : cut_blocks)(parts, members, ratio_of(options));
    }
  });
  return split;
}

Split split_by_signer(const Dataset& dataset, SplitOptions options) {
  const int signers = count_signers(dataset);
  if (std::max(options.folds, 2) > signers)
    reject("this split needs {} signers, and {} has {}", std::max(options.folds, 2), dataset.name, signers);
  if (options.method == SplitMethod::leave_one_signer_out) {
    options.folds = signers;
    if (options.fold >= options.folds)
      reject("there is no fold {} among {} signers; they are counted from 0", options.fold, options.folds);
  }
  return completed(signer_split(dataset, plain_split(dataset, options), options), dataset);
}

bool has_own_parts(const Dataset& dataset) {
  return std::ranges::all_of(dataset.samples, [](const Sample& sample) { return sample.part.has_value(); }) &&
         std::ranges::any_of(dataset.samples,
                             [](const Sample& sample) { return sample.part != Part::train; });
}

void say_what_is_unused(const Dataset& dataset, const SplitOptions& options, SplitMethod method) {
  if (has_own_parts(dataset)) {
    notice(fmt::format("{} has parts of its own, which this split does not keep; the method 'given' does",
                       dataset.name));
  }
  if (options.method != SplitMethod::distinct || method == SplitMethod::grouped) return;
  if (method == SplitMethod::blocked) {
    notice(fmt::format(
        "{} has no thumbnails, so the split only holds out blocks of files, and its leakage is unknown",
        dataset.name));
  }
  if (!std::ranges::all_of(dataset.samples, &std::string::empty, &Sample::signer))
    notice(fmt::format("{} is not split by signer, which needs two or more, and one for every picture",
                       dataset.name));
}

void reject_small_classes(const Dataset& dataset, const Split& split, int folds) {
  const Members members = samples_by_class(dataset);
  std::vector<std::string> small;
  for (size_t label = 0; label < members.size(); ++label) {
    const auto reaches = [&](Part part) {
      return std::ranges::any_of(members[label], [&](size_t sample) { return split[sample] == part; });
    };
    if (std::ssize(members[label]) >= folds && reaches(Part::train) && reaches(Part::validation) &&
        reaches(Part::test))
      continue;
    small.push_back(fmt::format("'{}' has {}", dataset.classes[label].name, members[label].size()));
  }
  if (small.empty()) return;
  reject("too few pictures for this split to give some to training, validation and test: the class {}",
         fmt::join(small, ", "));
}

// Without a true box there is nothing to learn, and no mAP.
Split with_boxes_in_each_part(Split split, const Dataset& dataset) {
  for (const Part part : {Part::train, Part::validation, Part::test}) {
    const auto has_box = [&](size_t sample) { return !dataset.samples[sample].boxes.empty(); };
    if (std::ranges::none_of(samples_in(split, part), has_box))
      reject("this split of {} leaves no box in the {} part", dataset.name, name_of(part));
  }
  return split;
}

Split split_by_class(const ScannedDataset& dataset, const SplitOptions& options) {
  const SplitMethod method = method_used(dataset, options);
  if (method == SplitMethod::given) return given_split(dataset, options);
  say_what_is_unused(dataset, options, method);
  if (method == SplitMethod::grouped || method == SplitMethod::leave_one_signer_out)
    return split_by_signer(dataset, options);
  Split split = plain_split(dataset, options);
  if (method == SplitMethod::distinct) split = distinct_split(dataset, split, options);
  if (dataset.has_boxes) return completed(split, dataset);
  reject_small_classes(dataset, split, options.folds);
  return split;
}

}  // namespace

std::unordered_map<std::string, size_t> rows_of_split(const CsvTable& table) {
  const size_t path = table.column("path");
  const size_t part = table.column("part");
  std::unordered_map<std::string, size_t> rows;
  for (size_t row = 0; row < table.rows.size(); ++row) {
    const size_t first = rows.try_emplace(comparable_path(table.rows[row][path]), row).first->second;
    if (part_in(table, row, part) != part_in(table, first, part)) {
      reject("{}:{}: {} is in another part on line {}", table.file.string(), table.lines[row],
             table.rows[row][path], table.lines[first]);
    }
  }
  return rows;
}

void check(const SplitOptions& options) {
  ratio_of(options);
  const bool given = options.method == SplitMethod::given || !options.file.empty();
  if (given && options.method != SplitMethod::given && options.method != SplitMethod::distinct)
    reject("the split file {} needs the method 'given'", options.file);
  if (given && options.folds != 0) reject("a given split cannot have folds");
  if (options.method == SplitMethod::leave_one_signer_out) {
    if (options.folds != 0)
      reject("leave_one_signer_out has a fold for each signer; for fewer, use 'grouped'");
    if (options.fold >= 0) return;
  }
  if (options.folds < 0 || options.folds == 1) reject("folds must be 2 or more, not {}", options.folds);
  if (options.fold < 0 || options.fold >= std::max(options.folds, 1)) {
    reject("there is no fold {} among {} folds; they are counted from 0", options.fold, options.folds);
  }
}

SplitMethod method_used(const ScannedDataset& dataset, const SplitOptions& options) {
  if (options.method != SplitMethod::distinct) return options.method;
  const bool asks_for_a_cut = !options.ratio.empty() || options.folds > 0 || !options.signer_pattern.empty();
  if (!options.file.empty() || (!asks_for_a_cut && has_own_parts(dataset))) return SplitMethod::given;
  if (has_signers(dataset) && count_signers(dataset) > 1) return SplitMethod::grouped;
  return has_thumbnails(dataset) ? SplitMethod::distinct : SplitMethod::blocked;
}

Split make_split(const ScannedDataset& dataset, const SplitOptions& options) {
  check(options);
  if (dataset.has_boxes)
    return with_boxes_in_each_part(split_by_class(stratified(dataset), options), dataset);
  if (dataset.classes.size() < 2) {
    reject("{} has only the class '{}'; there must be two or more", dataset.name, dataset.classes.at(0).name);
  }
  return split_by_class(dataset, options);
}

std::vector<size_t> samples_in(const Split& split, Part part) {
  std::vector<size_t> samples;
  for (size_t i = 0; i < split.size(); ++i) {
    if (split[i] == part) samples.push_back(i);
  }
  return samples;
}

std::string format_split(const Dataset& dataset, const Split& split) {
  const Names parts = names_of(Part{});
  std::string text = format_csv({{"path", "label", "part"}});
  for (size_t i = 0; i < split.size(); ++i) {
    const Sample& sample = dataset.samples[i];
    const bool is_background = dataset.has_boxes && sample.boxes.empty();
    text += format_csv({{sample.path, is_background ? "" : dataset.classes[sample.label].name,
                         parts[static_cast<size_t>(split[i])]}});
  }
  return text;
}

}  // namespace arsl
