// Searches for a run's best settings, by validation data alone.
#pragma once

#include "runs/study_record.h"
#include "study/config_file.h"
#include "study/plan.h"

namespace arsl {

struct SearchResult {
  SearchRecord record;
  Job* best;
};

// Trials leave only their scores, in results/searches, from which an interrupted search goes on.
SearchResult search_settings(Planner& planner, const Job& base, const SearchConfig& config,
                             SearchMethod method, const fs::path& results, Progress& progress);

// The same from the stored scores alone, or nothing if the search has not come to its end.
std::optional<SearchResult> replay_search(Planner& planner, const Job& base, const SearchConfig& config,
                                          SearchMethod method, const fs::path& results);

}  // namespace arsl
