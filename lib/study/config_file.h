// A config file and its overrides as typed: flat keys, each with the place that it came from.
#pragma once

#include "learn/search.h"
#include "learn/vote.h"
#include "study/slurm_options.h"

namespace arsl {

struct Setting {
  std::string key;
  std::vector<Items> values;  // more than one only in a sweep
  std::string origin;         // "FILE:LINE", or the override
  bool swept = false;
};

struct GridSettings {
  std::string title;
  std::vector<Setting> settings;
};

struct SearchRange {
  std::string key;
  double low = 0;
  double high = 0;
  bool logarithmic = false;
  std::string origin;
};

struct SearchConfig {
  std::vector<SearchMethod> methods{SearchMethod::deer_hunting, SearchMethod::random};
  SearchBudget budget;
  std::vector<SearchRange> space;  // empty if there is no search
};

struct ConfigFile {
  std::string name;
  std::string title;
  std::vector<std::string> notes;
  std::vector<Setting> settings;
  std::vector<GridSettings> grids;
  std::vector<Vote> votes;
  SearchConfig search;
  SlurmOptions slurm;
};

// An empty path stands for an empty file. Each override is KEY=VALUE.
ConfigFile read_config_file(const fs::path& file, const std::vector<std::string>& overrides);

// A run's own config.yaml, without asking whether this machine could run it.
RunConfig read_run_config(const fs::path& file);

}  // namespace arsl
