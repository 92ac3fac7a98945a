// A row for each run, for spreadsheets and scripts.
#pragma once

#include "report/results.h"

namespace arsl {

// Writes summary.csv and summary.json.
void write_summaries(const Results& results, const fs::path& out);

}  // namespace arsl
