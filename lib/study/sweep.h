// From a config file to the runs that it asks for.
#pragma once

#include "study/config_file.h"

namespace arsl {

struct GridRuns {
  std::string title;
  std::vector<std::string> keys;  // those swept, the slowest first
  std::vector<RunConfig> runs;
};

// Checks every run, so that a bad value stops the study before any work. A config with no sweep is one grid.
std::vector<GridRuns> expand_sweep(const ConfigFile& config);

// The run at a point of the search's space.
RunConfig config_at(RunConfig base, const std::vector<SearchRange>& space, const Position& position);

// The distinct runs, with a column for each setting in which they differ.
std::vector<std::vector<std::string>> list_runs(const std::vector<GridRuns>& grids);

}  // namespace arsl
