// Where arsl keeps things.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace arsl {

// An environment variable; an empty one counts as unset.
std::optional<std::string> environment(const char* name);

// $XDG_CACHE_HOME, or ~/.cache.
std::filesystem::path user_cache_folder();

// $ARSL_CACHE: whatever can be computed or downloaded again.
std::filesystem::path cache_folder();

// $ARSL_DATA: named datasets.
std::filesystem::path data_folder();

// The folder that holds the shipped `datasets/` and `configs/`.
std::filesystem::path shipped_folder();

}  // namespace arsl
