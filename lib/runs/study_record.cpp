#include "runs/study_record.h"

#include <nlohmann/json.hpp>
#include <set>

#include "core/error.h"
#include "runs/document.h"

namespace arsl {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grid, title, keys, runs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FailedRun, id, settings, summary, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, values, validation_error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SearchRecord, method, keys, trials, run)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StudyRecord, name, title, command, notes, grids, votes, searches, failures)

namespace {

constexpr auto study_file = "study.json";

}  // namespace

void write_study(const fs::path& folder, const StudyRecord& study) {
  write_document(folder / study_file, study);
}

bool is_study(const fs::path& folder) { return fs::is_regular_file(folder / study_file); }

StudyRecord read_study(const fs::path& folder) {
  if (!is_study(folder)) reject("{} is not a results folder: it has no {}", folder.string(), study_file);
  StudyRecord study;
  read_document(folder / study_file, [&](const nlohmann::json& document) { document.get_to(study); });
  return study;
}

fs::path run_folder(const fs::path& folder, const std::string& id) { return folder / "runs" / id; }

std::vector<std::string> listed_runs(const StudyRecord& study) {
  std::vector<std::string> ids;
  for (const Grid& grid : study.grids) ids.insert(ids.end(), grid.runs.begin(), grid.runs.end());
  ids.insert(ids.end(), study.votes.begin(), study.votes.end());
  for (const SearchRecord& search : study.searches) ids.push_back(search.run);
  std::set<std::string> seen;
  std::vector<std::string> distinct;
  for (const std::string& id : ids) {
    if (!id.empty() && seen.insert(id).second) distinct.push_back(id);
  }
  return distinct;
}

std::vector<std::string> finished_runs(const fs::path& folder, const StudyRecord& study) {
  std::set<std::string> failed;
  for (const FailedRun& failure : study.failures) failed.insert(failure.id);
  std::vector<std::string> ids = listed_runs(study);
  std::erase_if(
      ids, [&](const auto& id) { return failed.contains(id) || !is_finished_run(run_folder(folder, id)); });
  return ids;
}

fs::path best_among(const fs::path& folder, const std::vector<std::string>& ids) {
  std::optional<RunSummary> best;
  fs::path best_folder;
  for (const std::string& id : ids) {
    RunSummary run = read_run_summary(run_folder(folder, id));
    if (best && (split_of(run.record) != split_of(best->record) || run.merit() <= best->merit())) continue;
    best = std::move(run);
    best_folder = run_folder(folder, id);
  }
  return best_folder;
}

fs::path best_run(const fs::path& folder) {
  const std::vector<std::string> ids = finished_runs(folder, read_study(folder));
  if (ids.empty()) reject("{} holds no finished run", folder.string());
  return best_among(folder, ids);
}

fs::path find_model(const fs::path& path) {
  if (!fs::is_directory(path)) return path;
  if (is_study(path)) return best_run(path) / "model.safetensors";
  if (!is_finished_run(path)) reject("{} is neither a results folder nor a finished run", path.string());
  return path / "model.safetensors";
}

}  // namespace arsl
