// Runs side by side.
#pragma once

#include <string>
#include <vector>

#include "core/files.h"

namespace arsl {

// The settings that differ, the scores, and each run's paired test against the best of its split, as tables
// or as JSON. A results folder stands for its runs. Fewer than two finished runs are an InputError.
std::string compare_runs(const std::vector<fs::path>& folders, bool as_json);

}  // namespace arsl
