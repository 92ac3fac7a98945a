#include "data/dataset.h"

#include <algorithm>
#include <regex>
#include <set>

#include "core/parallel.h"
#include "core/random.h"
#include "core/text.h"
#include "data/boxes.h"
#include "data/sources.h"
#include "data/spelling.h"

namespace arsl {
namespace {

template <typename Item, typename Name>
void sort_naturally(std::vector<Item>& items, Name name) {
  std::vector<std::pair<std::string, size_t>> keys(items.size());
  for (size_t i = 0; i < items.size(); ++i) keys[i] = {natural_key(items[i].*name), i};
  std::ranges::sort(keys);
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const auto& [key, index] : keys) sorted.push_back(std::move(items[index]));
  items = std::move(sorted);
}

// Every form of alef has the same sign.
std::string sign_of(const std::string& letter) {
  return letter == "ا" || letter == "إ" || letter == "آ" ? "أ" : letter;
}

std::optional<int> find_class(const Class& wanted, const std::vector<Class>& known) {
  const auto first = [&](const auto& matches) -> std::optional<int> {
    const auto found = std::ranges::find_if(known, matches);
    return found == known.end() ? std::nullopt : std::optional<int>(found - known.begin());
  };
  if (const auto same = first([&](const Class& other) { return other == wanted; })) return same;
  if (!wanted.letter.empty()) {
    if (const auto same = first([&](const Class& other) { return other.letter == wanted.letter; }))
      return same;
    if (const auto same =
            first([&](const Class& other) { return sign_of(other.letter) == sign_of(wanted.letter); })) {
      return same;
    }
  }
  return first([&](const Class& other) {
    return other.name == wanted.name && (other.letter.empty() || wanted.letter.empty());
  });
}

// Adds the classes that `joined` lacks, and returns the joined name of each of the dataset's classes.
std::vector<std::string> merge_classes(std::vector<Class>& joined, const Dataset& dataset,
                                       const std::string& prefix) {
  const std::vector<Class> earlier = joined;
  std::vector<std::string> names;
  for (Class each : dataset.classes) {
    if (const auto found = find_class(each, earlier)) {
      if (joined[*found].letter.empty()) joined[*found].letter = each.letter;
      names.push_back(joined[*found].name);
      continue;
    }
    if (std::ranges::find(joined, each.name, &Class::name) != joined.end())
      each.name = prefix + "-" + each.name;
    names.push_back(each.name);
    joined.push_back(each);
  }
  return names;
}

// The datasets' names, numbered where two are the same.
std::vector<std::string> distinct_names(const std::vector<Dataset>& datasets) {
  std::vector<std::string> names;
  std::set<std::string> first_files;
  for (const Dataset& dataset : datasets) {
    if (!first_files.insert(dataset.samples.at(0).file).second)
      reject("the dataset {} is given twice", dataset.name);
    std::string name = dataset.name;
    for (int copy = 2; std::ranges::find(names, name) != names.end(); ++copy) {
      name = fmt::format("{}-{}", dataset.name, copy);
    }
    names.push_back(name);
  }
  return names;
}

std::regex compile_signer_pattern(const std::string& pattern) {
  try {
    return std::regex(composed(pattern));
  } catch (const std::regex_error& error) {
    reject("the signer pattern '{}' is not a regular expression: {}", pattern, error.what());
  }
}

// Keeps the classes in the order that they first appear, with or without pictures.
Dataset with_joined_boxes(const std::vector<Class>& classes, SamplesByClass samples) {
  Dataset joined{.classes = classes, .has_boxes = true};
  for (auto& [label, members] : samples) std::ranges::move(members, std::back_inserter(joined.samples));
  for (Sample& sample : joined.samples) sample.label = main_label(sample.boxes);
  sort_by_path(joined.samples);
  return joined;
}

std::vector<int> indices_of(const std::vector<std::string>& names, const std::vector<Class>& classes) {
  std::vector<int> indices;
  indices.reserve(names.size());
  for (const std::string& name : names)
    indices.push_back(static_cast<int>(std::ranges::find(classes, name, &Class::name) - classes.begin()));
  return indices;
}

// The samples of each class that is kept. With boxes, the background pictures follow as one more class.
std::vector<std::vector<size_t>> samples_to_limit(const Dataset& dataset) {
  const auto classes = static_cast<int>(dataset.classes.size());
  std::vector<std::vector<size_t>> members(classes + 1);
  for (size_t i = 0; i < dataset.samples.size(); ++i) {
    const Sample& sample = dataset.samples[i];
    if (dataset.has_boxes && sample.boxes.empty()) {
      members.back().push_back(i);
    } else if (sample.label < classes &&
               std::ranges::all_of(
                   sample.boxes, [&](const LabelledBox& each) { return each.label < classes; })) {
      members[sample.label].push_back(i);
    }
  }
  return members;
}

}  // namespace

void sort_by_path(std::vector<Sample>& samples) { sort_naturally(samples, &Sample::path); }

Dataset assemble(std::string name, SamplesByClass samples) {
  Dataset dataset{.name = std::move(name)};
  std::vector<std::string> empty;
  size_t total = 0;
  for (const auto& [label, members] : samples) {
    dataset.classes.push_back({label, letter_named(label)});
    if (members.empty()) empty.push_back(label);
    total += members.size();
  }
  if (!empty.empty()) {
    reject("in {}, there are no pictures of the class '{}'; add some or remove its folder", dataset.name,
           fmt::join(empty, "', '"));
  }
  sort_naturally(dataset.classes, &Class::name);
  parallel_for(samples.size(), [&](size_t label) { sort_by_path(samples.at(dataset.classes[label].name)); });
  dataset.samples.reserve(total);
  for (int label = 0; label < std::ssize(dataset.classes); ++label) {
    for (Sample& sample : std::exchange(samples.at(dataset.classes[label].name), {})) {
      sample.label = label;
      dataset.samples.push_back(std::move(sample));
    }
  }
  return dataset;
}

std::vector<std::vector<size_t>> samples_by_class(const Dataset& dataset) {
  std::vector<std::vector<size_t>> members(dataset.classes.size());
  for (size_t i = 0; i < dataset.samples.size(); ++i) members.at(dataset.samples[i].label).push_back(i);
  return members;
}

Dataset join_datasets(const std::vector<Dataset>& datasets) {
  if (datasets.empty()) reject("no dataset is given");
  if (datasets.size() == 1) return datasets[0];
  const std::vector<std::string> prefixes = distinct_names(datasets);
  std::vector<Class> classes;
  std::vector<std::string> notes;
  SamplesByClass samples;
  for (size_t i = 0; i < datasets.size(); ++i) {
    const std::vector<std::string> names = merge_classes(classes, datasets[i], prefixes[i]);
    const std::vector<int> known = indices_of(names, classes);
    for (Sample sample : datasets[i].samples) {
      sample.path = prefixes[i] + "/" + sample.path;
      if (!sample.signer.empty()) sample.signer = prefixes[i] + "/" + sample.signer;
      if (!sample.photo.empty()) sample.photo = prefixes[i] + "/" + sample.photo;
      sample.boxes = relabelled(std::move(sample.boxes), known);
      samples[names[sample.label]].push_back(std::move(sample));
    }
    if (!datasets[i].note.empty()) notes.push_back(prefixes[i] + ": " + datasets[i].note);
  }
  Dataset joined = datasets[0].has_boxes ? with_joined_boxes(classes, std::move(samples))
                                         : assemble("", std::move(samples));
  joined.name = fmt::to_string(fmt::join(prefixes, "+"));
  for (Class& each : joined.classes) each = *std::ranges::find(classes, each.name, &Class::name);
  joined.note = fmt::to_string(fmt::join(notes, " "));
  return joined;
}

std::vector<int> match_classes(const std::vector<Class>& classes, const std::vector<Class>& known) {
  std::vector<int> indices;
  std::vector<std::string> unknown;
  for (const Class& each : classes) {
    if (const auto found = find_class(each, known)) {
      indices.push_back(*found);
    } else {
      unknown.push_back(
          fmt::format("'{}'{}", each.name, each.letter.empty() ? "" : " (" + each.letter + ")"));
    }
  }
  if (!unknown.empty()) reject("the model was not trained on the class {}", fmt::join(unknown, ", "));
  return indices;
}

Dataset name_signers(Dataset dataset, const std::string& pattern) {
  if (pattern.empty()) return dataset;
  const std::regex expression = compile_signer_pattern(pattern);
  for (Sample& sample : dataset.samples) {
    const std::string name = composed(sample.path.substr(sample.path.rfind('/') + 1));
    std::smatch match;
    std::regex_search(name, match, expression);
    sample.signer = match.str(expression.mark_count() > 0 ? 1 : 0);
    if (sample.signer.empty()) reject("the signer pattern '{}' finds no signer in {}", pattern, sample.path);
    if (!is_utf8(sample.signer))
      reject("the signer pattern '{}' cuts a letter of {} in two; match up to a separator", pattern,
             sample.path);
  }
  return dataset;
}

Dataset limit_dataset(Dataset dataset, const LimitOptions& options) {
  if (options.classes < 0 || options.per_class < 0)
    reject("a limit on classes or pictures cannot be negative");
  if (options.classes == 0 && options.per_class == 0) return dataset;
  if (options.classes > 0 && options.classes < std::ssize(dataset.classes))
    dataset.classes.resize(options.classes);
  auto members = samples_to_limit(dataset);
  std::vector<size_t> indices;
  for (size_t label = 0; label < members.size(); ++label) {
    std::vector<size_t>& chosen = members[label];
    if (options.per_class > 0 && options.per_class < std::ssize(chosen)) {
      const std::string name = label < dataset.classes.size() ? dataset.classes[label].name : "";
      Random(options.seed).derive("limit").derive(name).shuffle(chosen);
      chosen.resize(options.per_class);
    }
    indices.insert(indices.end(), chosen.begin(), chosen.end());
  }
  if (indices.empty()) reject("the limit leaves no picture of {}", dataset.name);
  std::ranges::sort(indices);
  std::vector<Sample> kept;
  kept.reserve(indices.size());
  for (const size_t index : indices) kept.push_back(std::move(dataset.samples[index]));
  dataset.samples = std::move(kept);
  return dataset;
}

}  // namespace arsl
