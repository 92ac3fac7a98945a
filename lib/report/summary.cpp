#include "report/summary.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/csv.h"
#include "runs/document.h"

namespace arsl {
namespace {

// Those that the run has, by column.
std::map<std::string, double> figures_of(const ReportedRun& run) {
  if (!run.summary) return {};
  const RunSummary& summary = *run.summary;
  std::map<std::string, double> figures = {{"val_accuracy", summary.val_accuracy},
                                           {"test_accuracy", summary.test.accuracy},
                                           {"macro_f1", summary.test.macro.f1}};
  if (summary.other_test) figures["other_test_accuracy"] = summary.other_test->accuracy;
  for (const auto& [stage, seconds] : summary.record.seconds) figures[stage + "_seconds"] = seconds;
  if (summary.record.classify) figures["classify_seconds"] = summary.record.classify->seconds;
  return figures;
}

std::string summary_csv(const Results& results) {
  Texts keys = results.swept_keys;
  if (std::ranges::any_of(results.runs, &ReportedRun::random_weights)) add_once(keys, "weights");
  Texts columns = {"val_accuracy",    "test_accuracy", "macro_f1",        "prepare_seconds",
                   "extract_seconds", "train_seconds", "classify_seconds"};
  for (const ReportedRun& run : results.runs) {
    for (const auto& [column, value] : figures_of(run)) add_once(columns, column);
  }
  std::vector<CsvRow> rows;
  const auto add_row = [&](const std::string& name, const Texts& settings, const Texts& figures,
                           const std::string& status) {
    CsvRow& row = rows.emplace_back(1, name);
    row.insert(row.end(), settings.begin(), settings.end());
    row.insert(row.end(), figures.begin(), figures.end());
    row.push_back(status);
  };
  add_row("run", keys, columns, "status");
  for (const ReportedRun& run : results.runs) {
    const auto figures = figures_of(run);
    Texts cells;
    for (const std::string& column : columns) {
      cells.push_back(figures.contains(column) ? fmt::to_string(figures.at(column)) : "");
    }
    add_row(run.name, run.values(keys), cells, run.status);
  }
  return format_csv(rows);
}

nlohmann::json run_json(const ReportedRun& run, const Texts& swept_keys) {
  nlohmann::json entry = figures_of(run);
  entry["run"] = run.name;
  entry["status"] = run.status;
  entry["random_weights"] = run.random_weights;
  entry["settings"] = nlohmann::json::object();
  for (const std::string& key : swept_keys) {
    if (run.settings.contains(key)) entry["settings"][key] = run.setting(key);
  }
  if (run.summary) entry["split"] = split_of(run.summary->record);
  if (!run.reason.empty()) entry["reason"] = run.reason;
  return entry;
}

}  // namespace

void write_summaries(const Results& results, const fs::path& out) {
  write_file(out / "summary.csv", summary_csv(results));
  nlohmann::json document = {{"best", nlohmann::json::array()}, {"runs", nlohmann::json::array()}};
  for (const ReportedRun* run : results.best) document["best"].push_back(run_json(*run, results.swept_keys));
  for (const ReportedRun& run : results.runs) document["runs"].push_back(run_json(run, results.swept_keys));
  write_document(out / "summary.json", std::move(document));
}

}  // namespace arsl
