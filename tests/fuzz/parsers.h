// The parsers that read users' bytes, as libFuzzer drives them; see scripts/slow/fuzz.
#pragma once

#include <string>
#include <vector>

#include "core/files.h"

namespace arsl {

struct FuzzedParser {
  const char* name;
  // May throw InputError, and nothing else. The folder is its own.
  void (*parse)(const std::string& bytes, const fs::path& folder);
  // Inputs that it accepts. This also makes the other files that `parse` needs.
  std::vector<std::string> (*seeds)(const fs::path& folder);
};

const std::vector<FuzzedParser>& fuzzed_parsers();

}  // namespace arsl
