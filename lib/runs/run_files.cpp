#include "runs/run_files.h"

#include <algorithm>
#include <set>

#include "core/csv.h"
#include "core/error.h"
#include "core/text.h"
#include "metrics/projection.h"
#include "runs/tensor_file.h"

namespace arsl {
namespace {

bool is_consistent(const Predictions& set, size_t classes) {
  const size_t count = set.paths.size();
  const auto are_classes = [&](const std::vector<int>& labels) {
    return labels.size() == count &&
           std::ranges::all_of(labels, [&](int label) { return static_cast<size_t>(label) < classes; });
  };
  return are_classes(set.labels) && are_classes(set.predicted) &&
         is_finite_table(set.probabilities, count, classes);
}

void add_predictions(RunTensorWriter& writer, const std::string& name, const Predictions& set,
                     size_t classes) {
  if (!is_consistent(set, classes)) fail("the {} predictions are incomplete or not finite", name);
  if (set.paths.empty()) return;
  writer.add(name + ".probabilities", set.probabilities);
  writer.add_integers(name + ".labels", set.labels);
  writer.add_integers(name + ".predicted", set.predicted);
  writer.add_texts(name + ".paths", set.paths);
}

std::optional<Predictions> read_predictions(const SafetensorsReader& reader, const std::string& name) {
  if (!reader.metadata().contains(name + ".paths")) return std::nullopt;
  return Predictions{read_texts(reader, name + ".paths"), narrowed<int>(reader, name + ".labels"),
                     reader.floats(name + ".probabilities"), narrowed<int>(reader, name + ".predicted")};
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
  RunTensorWriter writer;
  add_predictions(writer, "validation", run.validation, run.classes.size());
  add_predictions(writer, "test", run.test, run.classes.size());
  writer.add_origins(run.origins, run.test.paths.size());
  if (run.other_test) add_predictions(writer, "other_test", *run.other_test, run.classes.size());
  const Tensor view = run.codes ? principal_plane(*run.codes) : Tensor();
  if (run.codes) writer.add("test.codes", view);
  writer.save(file);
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

std::vector<fs::path> read_file_list(const fs::path& file) {
  const std::vector<std::string> files = split_at_nul(read_file(file));
  return {files.begin(), files.end()};
}

}  // namespace arsl
