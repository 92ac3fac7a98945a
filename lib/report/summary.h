// A row for each run, for spreadsheets and scripts.
#pragma once

#include "report/results.h"

namespace arsl {

// Writes summary.csv and summary.json.
void write_summaries(const Results& results, const fs::path& out);

// What summary.json holds, with these settings in place of the swept ones.
std::string format_runs_json(const Results& results, const Texts& keys);

}  // namespace arsl
