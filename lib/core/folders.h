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

// The running program's own file, with links resolved.
std::filesystem::path program_file();

// The folder that holds the shipped `datasets/` and `configs/`: PREFIX/share/arsl for PREFIX/bin/arsl, and
// the checkout for a program in a build folder.
std::filesystem::path shipped_folder();

}  // namespace arsl
