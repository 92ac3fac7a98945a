#include "runs/run_files.h"

#include <algorithm>
#include <cmath>
#include <list>
#include <set>

#include "core/csv.h"
#include "core/error.h"
#include "core/safetensors.h"
#include "core/text.h"
#include "metrics/projection.h"
#include "runs/document.h"

namespace arsl {
namespace {

template <typename Text>
std::vector<Text> split_at_nul(std::string_view text) {
  std::vector<Text> pieces;
  for (size_t end = 0; (end = text.find('\0')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    pieces.emplace_back(text.substr(0, end));
  }
  return pieces;
}

std::string ended_by_nul(const std::vector<std::string>& pieces) {
  std::string text;
  for (const std::string& piece : pieces) text.append(piece).push_back('\0');
  return text;
}

// Empty if the file has no such tensor.
template <typename Value>
std::vector<Value> narrowed(const SafetensorsReader& reader, const std::string& tensor) {
  if (!reader.contains(tensor)) return {};
  const std::vector<int64_t> wide = reader.integers(tensor);
  return {wide.begin(), wide.end()};
}

bool fits(const TestOrigins& origins, size_t pictures) {
  const auto is_whole = [&](const auto& list) { return list.empty() || list.size() == pictures; };
  return is_whole(origins.groups) && is_whole(origins.signers) && is_whole(origins.leaked) &&
         std::ranges::all_of(origins.groups,
                             [&](int group) { return static_cast<size_t>(group) < pictures; });
}

bool is_finite_table(const Tensor& tensor, size_t rows, size_t columns) {
  const bool shaped = rows == 0
                          ? tensor.values.empty()
                          : tensor.shape == Dims{static_cast<int64_t>(rows), static_cast<int64_t>(columns)};
  return shaped && std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); });
}

bool is_consistent(const Predictions& set, size_t classes) {
  const size_t count = set.paths.size();
  const auto are_classes = [&](const std::vector<int>& labels) {
    return labels.size() == count &&
           std::ranges::all_of(labels, [&](int label) { return static_cast<size_t>(label) < classes; });
  };
  return are_classes(set.labels) && are_classes(set.predicted) &&
         is_finite_table(set.probabilities, count, classes);
}

// Owns the widened labels, since the writer keeps only views.
struct PredictionsWriter {
  size_t classes;
  SafetensorsWriter tensors;
  Metadata metadata{{"format_version", std::to_string(results_format)}};
  std::list<std::vector<int64_t>> widened;

  void add(const std::string& name, const Predictions& set) {
    if (!is_consistent(set, classes)) fail("the {} predictions are incomplete or not finite", name);
    if (set.paths.empty()) return;
    tensors.add(name + ".probabilities", set.probabilities);
    add_integers(name + ".labels", set.labels);
    add_integers(name + ".predicted", set.predicted);
    metadata[name + ".paths"] = ended_by_nul(set.paths);
  }

  void add(const TestOrigins& origins) {
    add_integers("test.groups", origins.groups);
    add_integers("test.leaked", origins.leaked);
    if (!origins.signers.empty()) metadata["test.signers"] = ended_by_nul(origins.signers);
  }

  template <typename Value>
  void add_integers(const std::string& name, const std::vector<Value>& values) {
    if (!values.empty()) tensors.add(name, widened.emplace_back(values.begin(), values.end()));
  }
};

std::optional<Predictions> read_predictions(const SafetensorsReader& reader, const std::string& name) {
  const auto paths = reader.metadata().find(name + ".paths");
  if (paths == reader.metadata().end()) return std::nullopt;
  return Predictions{split_at_nul<std::string>(paths->second), narrowed<int>(reader, name + ".labels"),
                     reader.floats(name + ".probabilities"), narrowed<int>(reader, name + ".predicted")};
}

void read_origins(const SafetensorsReader& reader, TestOrigins& origins) {
  origins.groups = narrowed<int>(reader, "test.groups");
  origins.leaked = narrowed<bool>(reader, "test.leaked");
  const auto signers = reader.metadata().find("test.signers");
  if (signers != reader.metadata().end()) origins.signers = split_at_nul<std::string>(signers->second);
}

}  // namespace

std::string format_predictions(const Predictions& predictions, const std::vector<Class>& classes) {
  std::vector<CsvRow> rows{{"path", "label", "predicted", "confidence"}};
  for (size_t i = 0; i < predictions.paths.size(); ++i) {
    const int predicted = predictions.predicted[i];
    rows.push_back({predictions.paths[i], classes[predictions.labels[i]].name, classes[predicted].name,
                    fmt::format("{:.6f}", predictions.probabilities.row(i)[predicted])});
  }
  return format_csv(rows);
}

std::string format_confusion(const Confusion& confusion, const std::vector<Class>& classes) {
  std::vector<CsvRow> rows{{"label"}};
  for (size_t label = 0; label < classes.size(); ++label) {
    rows.front().push_back(classes[label].name);
    CsvRow& row = rows.emplace_back(1, classes[label].name);
    for (const size_t count : confusion[label]) row.push_back(std::to_string(count));
  }
  return format_csv(rows);
}

std::string format_history(const History& history) {
  std::set<std::string> names;
  for (const Figures& epoch : history) {
    for (const auto& [name, value] : epoch) names.insert(name);
  }
  std::vector<CsvRow> rows{{"epoch"}};
  rows.front().insert(rows.front().end(), names.begin(), names.end());
  for (const Figures& epoch : history) {
    CsvRow row{std::to_string(rows.size())};
    for (const std::string& name : names) {
      row.push_back(epoch.contains(name) ? fmt::to_string(epoch.at(name)) : "");
    }
    rows.push_back(std::move(row));
  }
  return format_csv(rows);
}

History read_history(const fs::path& file) {
  const CsvTable table = read_csv(file);
  const size_t epoch_column = table.column("epoch");
  History history;
  for (const CsvRow& row : table.rows) {
    Figures& epoch = history.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) {
      const auto value = parse_number(row[i]);
      if (value && i != epoch_column) epoch[table.header[i]] = *value;
    }
  }
  return history;
}

void write_probabilities(const fs::path& file, const RunRecord& run) {
  PredictionsWriter writer{.classes = run.classes.size()};
  writer.add("validation", run.validation);
  writer.add("test", run.test);
  if (!fits(run.origins, run.test.paths.size())) fail("the origins do not fit the test pictures");
  writer.add(run.origins);
  if (run.other_test) writer.add("other_test", *run.other_test);
  const Tensor view = run.codes ? principal_plane(*run.codes) : Tensor();
  if (run.codes) writer.tensors.add("test.codes", view);
  writer.tensors.save(file, writer.metadata);
}

void read_probabilities(const fs::path& file, RunRecord& run) {
  const SafetensorsReader reader(file);
  run.validation = read_predictions(reader, "validation").value_or(Predictions());
  run.test = read_predictions(reader, "test").value_or(Predictions());
  run.other_test = read_predictions(reader, "other_test");
  if (reader.contains("test.codes")) run.codes = reader.floats("test.codes");
  read_origins(reader, run.origins);
  const size_t classes = run.classes.size();
  if (!fits(run.origins, run.test.paths.size()) || !is_consistent(run.validation, classes) ||
      !is_consistent(run.test, classes) || (run.other_test && !is_consistent(*run.other_test, classes)) ||
      (run.codes && !is_finite_table(*run.codes, run.test.paths.size(), 2))) {
    reject("{} is damaged, or belongs to another run: it does not fit {} classes", file.string(), classes);
  }
}

TestAnswers read_answers(const fs::path& file) {
  const SafetensorsReader reader(file);
  const std::vector<int> labels = narrowed<int>(reader, "test.labels");
  const std::vector<int> predicted = narrowed<int>(reader, "test.predicted");
  const TestOrigins origins{narrowed<int>(reader, "test.groups")};
  if (predicted.size() != labels.size() || !fits(origins, labels.size())) {
    reject("{} is damaged: its test tensors do not fit each other", file.string());
  }
  return {hits_of(labels, predicted), origins.groups_of(labels.size())};
}

std::string format_file_list(const std::vector<fs::path>& files) {
  std::string text;
  for (const fs::path& file : files) text.append(fs::absolute(file).native()).push_back('\0');
  return text;
}

std::vector<fs::path> read_file_list(const fs::path& file) { return split_at_nul<fs::path>(read_file(file)); }

}  // namespace arsl
