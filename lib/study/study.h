// A whole experiment, from a config to a report.
#pragma once

#include "study/pieces.h"

namespace arsl {

struct StudyResult {
  StudyRecord record;
  std::string tables;           // for a terminal
  double training_seconds = 0;  // of this call, from the first feature to the last run
};

// Does whatever is missing from the results folder. Bad input is an InputError before any training; a run
// that fails is listed in the record, and the others finish.
StudyResult run_study(const ConfigFile& config, const fs::path& results, const std::string& command);

// The same in steps, for other processes to share: list what is missing, have do_pieces do it, then vote and
// report. The last step trains nothing: what is still missing is listed as failed.
MissingWork list_missing(const ConfigFile& config, const fs::path& results);
StudyResult conclude_study(const ConfigFile& config, const fs::path& results, const std::string& command);

// A results folder that holds copies of these runs and their votes. A results folder stands for its runs.
StudyResult run_votes(const std::vector<fs::path>& members, const std::vector<Vote>& methods,
                      const fs::path& results, const std::string& command);

}  // namespace arsl
