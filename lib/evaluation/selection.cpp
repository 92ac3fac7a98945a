#include "evaluation/selection.h"

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/hash.h"
#include "data/leakage.h"
#include "data/neighbours.h"
#include "data/sources.h"
#include "data/spelling.h"
#include "data/split_file.h"
#include "model/seen.h"

namespace arsl {
namespace {

using Samples = std::vector<size_t>;

bool has_seen(const Model& model, uint64_t hash) {
  return std::ranges::binary_search(model.seen, static_cast<int64_t>(hash));
}

// All that is known of the pictures that a model has seen.
struct Memory {
  ScannedDataset pictures;  // only their thumbnails
  std::set<std::string> photos;
  size_t untraced = 0;
};

Memory memory_of(const Model& model, const ScannedDataset& dataset) {
  Memory memory;
  std::unordered_set<uint64_t> found;
  for (size_t i = 0; i < dataset.samples.size(); ++i) {
    if (!has_seen(model, dataset.hashes[i])) continue;
    if (found.insert(dataset.hashes[i]).second) memory.pictures.thumbnails.push_back(dataset.thumbnails[i]);
    if (!dataset.samples[i].photo.empty()) memory.photos.insert(dataset.samples[i].photo);
  }
  if (model.seen_thumbnails.empty()) {
    memory.untraced = model.seen.size() - found.size();
  } else if (found.size() < model.seen.size()) {
    memory.pictures.thumbnails = unpack_thumbnails(model.seen_thumbnails, model.seen.size());
  }
  return memory;
}

// Keeps those of the samples that are new to the model, and counts the others.
Selection sift(const ScannedDataset& dataset, const Model& model, const Samples& samples) {
  const Memory memory = memory_of(model, dataset);
  Samples unseen = samples;
  Selection selection{.untraced = memory.untraced};
  selection.seen = std::erase_if(unseen, [&](size_t i) { return has_seen(model, dataset.hashes[i]); });
  Samples remembered(memory.pictures.thumbnails.size());
  std::iota(remembered.begin(), remembered.end(), 0);
  const std::vector<bool> near = remembered.empty()
                                     ? std::vector<bool>(unseen.size())
                                     : has_near_duplicate(dataset, unseen, memory.pictures, remembered);
  for (size_t i = 0; i < unseen.size(); ++i) {
    if (!near[i] && !memory.photos.contains(dataset.samples[unseen[i]].photo))
      selection.samples.push_back(unseen[i]);
  }
  selection.near_duplicates = unseen.size() - selection.samples.size();
  return selection;
}

Samples samples_in_file(const ScannedDataset& dataset, const fs::path& file, Part part) {
  const CsvTable table = read_csv(file);
  const size_t path_column = table.column("path");
  const std::unordered_map<std::string, size_t> rows = rows_of_split(table);
  std::set<size_t> missing;
  for (const auto& [path, row] : rows) {
    if (part_in(table, row, table.column("part")) == part) missing.insert(row);
  }
  const auto take = [&](const std::string& path) {
    const auto found = rows.find(comparable_path(path));
    return found != rows.end() && missing.erase(found->second) > 0;
  };
  Samples samples;
  for (size_t i = 0; i < dataset.samples.size(); ++i) {
    if (take(dataset.samples[i].path)) samples.push_back(i);
  }
  for (const BadPicture& bad : dataset.skipped) take(bad.path);
  if (!missing.empty()) {
    reject("{}:{}: {} has no picture {}; it lacks {} of those in the {} part", file.string(),
           table.lines[*missing.begin()], dataset.name, table.rows[*missing.begin()][path_column],
           missing.size(), name_of(part));
  }
  return samples;
}

}  // namespace

Selection select_unseen(const ScannedDataset& dataset, const Model& model) {
  Selection selection = sift(dataset, model, all_samples(dataset));
  selection.left_out = selection.seen + selection.near_duplicates;
  return selection;
}

Selection select_named(const ScannedDataset& dataset, const Model& model, const Samples& samples) {
  Selection selection = sift(dataset, model, samples);
  selection.samples = samples;
  std::unordered_set<uint64_t> outside;
  for (size_t i = 0; i < dataset.hashes.size(); ++i) {
    if (!std::ranges::binary_search(samples, i)) outside.insert(dataset.hashes[i]);
  }
  selection.misplaced = std::ranges::count_if(samples, [&](size_t i) {
    return has_seen(model, dataset.hashes[i]) && !outside.contains(dataset.hashes[i]);
  });
  return selection;
}

Samples samples_of_part(const ScannedDataset& dataset, const fs::path& split_file, Part part) {
  if (!split_file.empty()) {
    Samples samples = samples_in_file(dataset, split_file, part);
    if (samples.empty()) reject("{} has no picture in the {} part", split_file.string(), name_of(part));
    return samples;
  }
  Samples samples = all_samples(dataset);
  std::erase_if(samples, [&](size_t i) { return dataset.samples[i].part != part; });
  if (samples.empty())
    reject("{} has no {} part of its own; name the pictures with --split FILE", dataset.name, name_of(part));
  return samples;
}

std::string hash_of_samples(const ScannedDataset& dataset, const Samples& samples) {
  std::vector<uint64_t> hashes;
  hashes.reserve(samples.size());
  for (const size_t i : samples) {
    const Sample& sample = dataset.samples[i];
    std::string text =
        fmt::format("{} {}", dataset.hashes[i], dataset.has_boxes ? "" : dataset.classes[sample.label].name);
    for (const auto& [box, label, confidence] : sample.boxes)
      text += fmt::format("\n{} {} {} {} {}", dataset.classes[label].name, box.left, box.top, box.right,
                          box.bottom);
    hashes.push_back(hash64(text));
  }
  std::ranges::sort(hashes);
  return hash_hex(bytes_of(hashes));
}

}  // namespace arsl
