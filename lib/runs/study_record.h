// study.json: which runs a results folder shows, and how they belong together.
#pragma once

#include "runs/run_record.h"

namespace arsl {

// Runs that a config asked for together; the report gives each grid a table.
struct Grid {
  std::string title;
  std::vector<std::string> keys;  // the settings that it sweeps, in the config's order
  std::vector<std::string> runs;
};

struct FailedRun {
  std::string id;
  std::map<std::string, std::string> settings;
  std::string summary;  // for a table's cell: "weights not available" or "failed"
  std::string reason;
};

struct Trial {
  std::vector<double> values;  // one for each key
  double validation_error = 0;
};

// One optimiser's search for settings.
struct SearchRecord {
  std::string method;  // "deer-hunting" or "random"
  std::vector<std::string> keys;
  std::vector<Trial> trials;  // in the order tried
  std::string run;            // the run with the best settings
};

struct StudyRecord {
  std::string name;
  std::string title;
  std::string command;
  std::vector<std::string> notes;  // such as the overrides that it ran with
  std::vector<Grid> grids;
  std::vector<std::string> votes;  // the ids of runs that are votes
  std::vector<SearchRecord> searches;
  std::vector<FailedRun> failures;
};

void write_study(const fs::path& folder, const StudyRecord& study);
bool is_study(const fs::path& folder);
StudyRecord read_study(const fs::path& folder);

// folder/runs/ID.
fs::path run_folder(const fs::path& folder, const std::string& id);

// The ids that its grids, votes and searches name, each once, in that order.
std::vector<std::string> listed_runs(const StudyRecord& study);

// The ids of the study's finished runs, each once, in its order.
std::vector<std::string> finished_runs(const fs::path& folder, const StudyRecord& study);

// The folder of the one with the most merit, among those of these finished runs that share the first one's
// split. There must be one.
fs::path best_among(const fs::path& folder, const std::vector<std::string>& ids);

// That of all the study's finished runs.
fs::path best_run(const fs::path& folder);

// The model file that MODEL names: a file, a run's folder, or a results folder's best run.
fs::path find_model(const fs::path& path);

}  // namespace arsl
