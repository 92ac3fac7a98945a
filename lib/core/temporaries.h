// The names under which files are made before they are renamed, and what a killed process leaves of them.
#pragma once

#include <filesystem>

namespace arsl {

// A name in the same folder that no other thread, process or machine uses.
std::filesystem::path temporary_beside(const std::filesystem::path& path);

// Removes the folder's temporaries whose process has ended. Those of another machine or container, which
// cannot be asked, go once they have not changed for a day.
void remove_abandoned_temporaries(const std::filesystem::path& folder);

}  // namespace arsl
