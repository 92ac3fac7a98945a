#include "runs/run_record.h"

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "runs/document.h"
#include "runs/run_files.h"

namespace arsl {
namespace {

using nlohmann::json;

constexpr auto metrics_file = "metrics.json";
constexpr auto history_file = "history.csv";
constexpr auto probabilities_file = "probabilities.safetensors";
constexpr auto test_files_file = "test_files.list";
constexpr auto maps_folder = "activation_maps";

std::string map_name(size_t row) { return fmt::format("{}.png", row); }

// The fields that metrics.json holds as they are, for writing and reading alike.
template <typename Record, typename Visit>
void visit_plain_fields(Record& run, const Visit& visit) {
  visit("id", run.id);
  visit("settings", run.settings);
  visit("dataset", run.dataset);
  visit("training_pictures", run.training_pictures);
  visit("best_epoch", run.best_epoch);
  visit("members", run.members);
  visit("parameters", run.parameters);
  visit("hands_missed", run.hands_missed);
  visit("notes", run.notes);
  visit("timing", run.seconds);
  visit("provenance", run.provenance);
  visit("temperature", run.temperature);
}

Scores score_set(const Predictions& set, const RunRecord& run) {
  return score(set.labels, set.predicted, static_cast<int>(run.classes.size()));
}

json labelled_scores(const Scores& scores, const std::vector<Class>& classes) {
  json document = scores;
  document.erase("confusion");
  for (size_t i = 0; i < classes.size(); ++i) {
    document["per_class"][i]["label"] = classes[i].name;
    document["per_class"][i]["letter"] = classes[i].letter;
  }
  return document;
}

json metrics_of(const RunRecord& run, const Scores& test) {
  json document = labelled_scores(test, run.classes);
  visit_plain_fields(run, [&](const char* key, const auto& field) { document[key] = field; });
  document["val_accuracy"] = score_set(run.validation, run).accuracy;
  document["val_loss"] = log_loss(probabilities_of(run.validation.probabilities, run.validation.labels));
  document["trust"] = assess(run.test.hits(), run.test.confidences(), run.origins);
  document["validation_pictures"] = run.validation.labels.size();
  if (run.other_test) document["other_test"] = labelled_scores(score_set(*run.other_test, run), run.classes);
  if (run.classify) {
    document["timing"]["classify"] = run.classify->seconds;
    document["classify"] = {{"measured", run.classify->measured},
                            {"device", run.classify->device},
                            {"batch", run.classify->batch}};
  }
  return document;
}

RunRecord record_of(const json& document) {
  RunRecord run;
  visit_plain_fields(run, [&](const char* key, auto& field) { document.at(key).get_to(field); });
  for (const json& one : document.at("per_class")) run.classes.push_back({one.at("label"), one.at("letter")});
  if (document.contains("classify")) {
    const json& how = document.at("classify");
    run.classify = {document.at("timing").at("classify"), how.at("measured"), how.at("device"),
                    how.at("batch")};
    run.seconds.erase("classify");
  }
  return run;
}

std::map<size_t, fs::path> find_activation_maps(const fs::path& folder, size_t rows) {
  std::map<size_t, fs::path> files;
  if (!is_explained(folder)) return files;
  for (const fs::path& file : fs::directory_iterator(folder / maps_folder)) {
    const size_t row = std::strtoul(file.filename().c_str(), nullptr, 10);
    if (row < rows && file.filename() == map_name(row)) files[row] = file;
  }
  return files;
}

}  // namespace

void write_run(const fs::path& folder, const RunRecord& run) {
  // Until every file is new, the folder must not count as finished.
  fs::remove(folder / metrics_file);
  write_probabilities(folder / probabilities_file, run);
  const Scores test = score_set(run.test, run);
  write_file(folder / history_file, format_history(run.history));
  write_file(folder / "predictions.csv", format_predictions(run.test, run.classes));
  write_file(folder / "confusion.csv", format_confusion(test.confusion, run.classes));
  write_file(folder / test_files_file, format_file_list(run.test_files));
  write_document(folder / metrics_file, metrics_of(run, test));
}

bool is_finished_run(const fs::path& folder) { return fs::is_regular_file(folder / metrics_file); }

RunSummary read_run_summary(const fs::path& folder) {
  if (!is_finished_run(folder))
    reject("{} is not a finished run: it has no {}", folder.string(), metrics_file);
  RunSummary summary;
  read_document(folder / metrics_file, [&](const json& document) {
    summary.record = record_of(document);
    document.at("validation_pictures").get_to(summary.validation_pictures);
    document.at("val_accuracy").get_to(summary.val_accuracy);
    document.at("val_loss").get_to(summary.val_loss);
    document.at("trust").get_to(summary.trust);
    document.get_to(summary.test);
    if (document.contains("other_test")) summary.other_test = document.at("other_test").get<Scores>();
  });
  return summary;
}

RunRecord read_run(const fs::path& folder) {
  RunSummary summary = read_run_summary(folder);
  RunRecord run = std::move(summary.record);
  run.origins = {.group_kind = summary.trust.group_kind,
                 .signer_independent = summary.trust.signer_independent};
  read_probabilities(folder / probabilities_file, run);
  run.history = read_history(folder / history_file);
  run.test_files = read_file_list(folder / test_files_file);
  run.activation_maps = find_activation_maps(folder, run.test.labels.size());
  return run;
}

void write_activation_maps(const fs::path& folder, const std::map<size_t, std::string>& pngs) {
  create_atomically(folder / maps_folder, [&](const fs::path& temporary) {
    fs::create_directory(temporary);
    for (const auto& [row, png] : pngs) write_file(temporary / map_name(row), png);
  });
}

bool is_explained(const fs::path& folder) { return fs::is_directory(folder / maps_folder); }

TestAnswers read_test_answers(const fs::path& folder) { return read_answers(folder / probabilities_file); }

std::string split_of(const RunRecord& run) {
  const auto found = run.provenance.find("split");
  return found == run.provenance.end() ? "" : found->second;
}

}  // namespace arsl
