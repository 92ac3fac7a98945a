#include "runs/run_record.h"

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "runs/box_files.h"
#include "runs/coco.h"
#include "runs/detector_trust.h"
#include "runs/document.h"
#include "runs/run_files.h"

namespace arsl {
namespace {

using nlohmann::json;

constexpr auto metrics_file = "metrics.json";
constexpr auto history_file = "history.csv";
constexpr auto probabilities_file = "probabilities.safetensors";
constexpr auto boxes_file = "boxes.safetensors";
constexpr auto predictions_file = "predictions.csv";
constexpr auto confusion_file = "confusion.csv";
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

template <typename AnyScores>
json labelled_scores(const AnyScores& scores, const std::vector<Class>& classes) {
  json document = scores;
  document.erase("confusion");
  for (size_t i = 0; i < classes.size(); ++i) {
    document["per_class"][i]["label"] = classes[i].name;
    document["per_class"][i]["letter"] = classes[i].letter;
  }
  return document;
}

// Writes the files that are a classifier's own, and returns its part of metrics.json.
json write_classifier(const fs::path& folder, const RunRecord& run) {
  write_probabilities(folder / probabilities_file, run);
  const Scores test = score_set(run.test, run);
  write_file(folder / predictions_file, format_predictions(run.test, run.classes));
  write_file(folder / confusion_file, format_confusion(test.confusion, run.classes));
  json document = labelled_scores(test, run.classes);
  document["val_accuracy"] = score_set(run.validation, run).accuracy;
  document["val_loss"] = log_loss(probabilities_of(run.validation.probabilities, run.validation.labels));
  document["trust"] = assess(run.test.hits(), run.test.confidences(), run.origins);
  document["validation_pictures"] = run.validation.labels.size();
  if (run.other_test) document["other_test"] = labelled_scores(score_set(*run.other_test, run), run.classes);
  return document;
}

json write_detector(const fs::path& folder, const RunRecord& run) {
  write_boxes(folder / boxes_file, run);
  const auto& [validation, test, other_test] = *run.detector;
  const auto classes = static_cast<int>(run.classes.size());
  const DetectionScores scores = score_detections(test.pictures, classes);
  write_file(folder / predictions_file, format_box_pairs(test, run.classes));
  write_file(folder / confusion_file, format_confusion(scores.confusion, with_background(run.classes)));
  write_file(folder / "truth.json", format_coco_truth(test, run.classes));
  write_file(folder / "detections.json", format_coco_detections(test));
  const MeanAp validated = mean_average_precision(validation.pictures, classes);
  const DetectorTrust assessed = assess(test.pictures, classes, run.origins);
  json document = labelled_scores(scores, run.classes);
  document.update({{"val_map50", validated.map50},
                   {"val_map50_95", validated.map50_95},
                   {"map50_low", assessed.map50.low},
                   {"map50_high", assessed.map50.high},
                   {"trust", assessed.trust},
                   {"validation_pictures", validation.paths.size()}});
  document["trust"].erase("ece");
  if (other_test)
    document["other_test"] = labelled_scores(score_detections(other_test->pictures, classes), run.classes);
  return document;
}

void read_classifier_figures(const json& document, RunSummary& summary) {
  document.at("val_accuracy").get_to(summary.val_accuracy);
  document.at("val_loss").get_to(summary.val_loss);
  document.get_to(summary.test);
  if (document.contains("other_test")) summary.other_test = document.at("other_test").get<Scores>();
}

void read_detector_figures(const json& document, RunSummary& summary) {
  DetectorSummary& detector = summary.detector.emplace();
  detector.validation = {document.at("val_map50"), document.at("val_map50_95")};
  document.get_to(detector.test);
  detector.map50 = {summary.trust.test.pictures, summary.trust.test.groups, detector.test.map50,
                    document.at("map50_low"), document.at("map50_high")};
  if (document.contains("other_test")) detector.other_test = document.at("other_test").get<DetectionScores>();
}

json with_record(json document, const RunRecord& run) {
  visit_plain_fields(run, [&](const char* key, const auto& field) { document[key] = field; });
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
  json figures = run.detector ? write_detector(folder, run) : write_classifier(folder, run);
  write_file(folder / history_file, format_history(run.history));
  write_file(folder / test_files_file, format_file_list(run.test_files));
  write_document(folder / metrics_file, with_record(std::move(figures), run));
}

bool is_finished_run(const fs::path& folder) { return fs::is_regular_file(folder / metrics_file); }

RunSummary read_run_summary(const fs::path& folder) {
  if (!is_finished_run(folder))
    reject("{} is not a finished run: it has no {}", folder.string(), metrics_file);
  RunSummary summary;
  read_document(folder / metrics_file, [&](const json& document) {
    summary.record = record_of(document);
    document.at("validation_pictures").get_to(summary.validation_pictures);
    document.at("trust").get_to(summary.trust);
    (document.contains("map50") ? read_detector_figures : read_classifier_figures)(document, summary);
  });
  return summary;
}

RunRecord read_run(const fs::path& folder) {
  RunSummary summary = read_run_summary(folder);
  RunRecord run = std::move(summary.record);
  run.origins = {.group_kind = summary.trust.group_kind,
                 .signer_independent = summary.trust.signer_independent};
  if (summary.detector) {
    read_boxes(folder / boxes_file, run);
  } else {
    read_probabilities(folder / probabilities_file, run);
  }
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
