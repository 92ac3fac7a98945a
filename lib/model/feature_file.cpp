#include "model/feature_file.h"

#include "core/csv.h"
#include "core/hash.h"
#include "core/safetensors.h"
#include "model/json_fields.h"

namespace arsl {
namespace {

constexpr int format_version = 1;
constexpr const char* description_key = "arsl.features";

fs::path table_beside(fs::path file) { return file.replace_extension(".csv"); }

void read_rows(const fs::path& file, const std::vector<int64_t>& labels, Dataset& dataset) {
  const CsvTable table = read_csv(table_beside(file));
  if (table.rows.size() != labels.size()) {
    reject("{} has {} rows, but {} has {}", table.file.string(), table.rows.size(), file.string(),
           labels.size());
  }
  const size_t path = table.column("path");
  const size_t label = table.column("label");
  const std::optional<size_t> part = table.find_column("part");
  for (size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] < 0 || labels[i] >= std::ssize(labels))
      reject("{} holds the label {}", file.string(), labels[i]);
    dataset.classes.resize(std::max<size_t>(dataset.classes.size(), labels[i] + 1));
    const CsvRow& row = table.rows[i];
    std::string& name = dataset.classes[labels[i]].name;
    if (!name.empty() && name != row[label]) {
      reject("{}:{}: the label '{}' disagrees with {}, which has '{}'; were the rows reordered?",
             table.file.string(), table.lines[i], row[label], file.string(), name);
    }
    name = row[label];
    dataset.samples.push_back({.path = row[path], .label = static_cast<int>(labels[i])});
    if (part && !row[*part].empty()) dataset.samples.back().part = from_name<Part>(row[*part]);
  }
}

void read_description(const SafetensorsReader& reader, StoredFeatures& stored) {
  const auto description = nlohmann::json::parse(reader.metadata().at(description_key));
  if (description.at("version") != format_version)
    reject("the features have a format version that is too new");
  stored.dataset.name = description.at("dataset");
  stored.dataset.note = description.at("note");
  stored.dataset.classes = classes_from(description.at("classes"));
  const std::vector<int64_t> hashes = reader.integers("fingerprints");
  stored.dataset.hashes.assign(hashes.begin(), hashes.end());
  stored.extraction = {description.at("weights"),
                       description.at("prepare"),
                       {.precision = from_name<Precision>(description.at("precision").get<std::string>())},
                       reader.floats_under("scales/")};
}

}  // namespace

void save_features(const fs::path& file, const Tensor& values, const ScannedDataset& dataset,
                   const Extraction& extraction) {
  std::vector<CsvRow> rows{{"path", "label"}};
  if (dataset.samples.front().part) rows.front().emplace_back("part");
  std::vector<int64_t> labels;
  for (const Sample& sample : dataset.samples) {
    rows.push_back({sample.path, dataset.classes[sample.label].name});
    if (sample.part) rows.back().push_back(name_of(*sample.part));
    labels.push_back(sample.label);
  }
  const std::vector<int64_t> fingerprints(dataset.hashes.begin(), dataset.hashes.end());
  SafetensorsWriter writer;
  writer.add("features", values);
  writer.add("labels", labels);
  writer.add("fingerprints", fingerprints);
  writer.add_under("scales/", extraction.scales);
  const nlohmann::json description{{"version", format_version},
                                   {"dataset", dataset.name},
                                   {"note", dataset.note},
                                   {"classes", classes_json(dataset.classes)},
                                   {"weights", extraction.weights},
                                   {"prepare", extraction.prepare},
                                   {"precision", name_of(extraction.engine.precision)}};
  writer.save(file, {{description_key, description.dump()}});
  write_file(table_beside(file), format_csv(rows));
}

StoredFeatures load_features(const fs::path& file) {
  const SafetensorsReader reader(file);
  StoredFeatures stored{.values = reader.floats("features")};
  const std::vector<int64_t> labels = reader.integers("labels");
  ScannedDataset& dataset = stored.dataset;
  dataset.name = file.stem();
  try {
    if (reader.metadata().contains(description_key)) read_description(reader, stored);
  } catch (const nlohmann::json::exception& error) {
    reject("the description in {} is malformed ({})", file.string(), error.what());
  }
  if (stored.values.shape.size() != 2 || stored.values.values.empty() ||
      stored.values.rows() != labels.size() ||
      (!dataset.hashes.empty() && dataset.hashes.size() != labels.size())) {
    reject("{} must hold one row of features for each of its {} labels", file.string(), labels.size());
  }
  read_rows(file, labels, dataset);
  dataset.hash = hash_hex(hash_hex(bytes_of(stored.values.values)) + hash_hex(bytes_of(labels)) +
                          read_file(table_beside(file)));
  return stored;
}

}  // namespace arsl
