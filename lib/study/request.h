// A study as the user asked for it.
#pragma once

#include "study/config_file.h"

namespace arsl {

struct StudyRequest {
  fs::path config_file;  // may be empty
  std::vector<std::string> overrides;
  fs::path results;
  std::string command;  // as typed, for the report

  // The config, with a note of the overrides that change its runs.
  ConfigFile read() const;
};

// The file that CONFIG names: a path, or else a shipped config, as `best` or `configs/best.yaml`.
fs::path find_config(const fs::path& name);

fs::path shipped_config(const std::string& name);

// Such as "best" and "ablations/preparation", in order.
std::vector<std::string> shipped_config_names();

}  // namespace arsl
