// A study's work cut into pieces, which separate processes may do at once in one results folder.
#pragma once

#include "runs/study_record.h"
#include "study/config_file.h"
#include "study/plan.h"

namespace arsl {

enum class PieceKind { features, training, search };
inline Names names_of(PieceKind /*unused*/) { return {"features", "train", "search"}; }

struct Piece {
  PieceKind kind = PieceKind::training;
  std::string name;      // equal for equal work
  std::string features;  // the name of the features that it makes or reads; empty if it needs none
  std::string run_id;    // of the run that it trains, searches from, or first needs the features
  RunConfig run;
};

struct MissingWork {
  std::vector<Piece> pieces;          // the features first
  std::vector<FailedRun> impossible;  // runs whose weights cannot be had
};

// Trains nothing, and fetches all that the pieces will need.
MissingWork find_missing(Planner& planner, const std::vector<Job*>& jobs, const SearchConfig& search,
                         const fs::path& results);

// Does pieces of one kind, heads side by side. Returns those that failed, and leaves the reasons in the
// results folder for its report.
std::vector<FailedRun> do_pieces(Planner& planner, const std::vector<Piece>& pieces,
                                 const SearchConfig& search, const fs::path& results);

// Gives each job that has no finished run the failure that its piece left, or else says that it was stopped.
void fail_unfinished(const std::vector<Job*>& jobs, const fs::path& results);

// The same for a search from this job.
FailedRun unfinished_search(const Job& base, SearchMethod method, const SearchConfig& search,
                            const fs::path& results);

// Removes the pieces' locks and reasons. The caller must hold the results folder's lock.
void clear_pieces(const fs::path& results);

}  // namespace arsl
