// What made a result.
#pragma once

#include <map>
#include <string>

#include "engine/engine.h"

namespace arsl {

// The release and the commit that this program was built from.
std::string version();

// The CPU's name.
std::string processor();

// The commit, library versions, hardware and precision.
std::map<std::string, std::string> provenance(const EngineOptions& engine);

}  // namespace arsl
