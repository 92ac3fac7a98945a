// Where prepared pictures go, so that they overwrite neither each other nor an original.
#pragma once

#include <string>
#include <vector>

#include "core/files.h"

namespace arsl {

// The sheet's name in the output folder, which no picture gets.
constexpr std::string_view sheet_name = "sheet.png";

// Each path as a relative one that ends in .png and stays inside its folder. Paths that would share a name,
// even by case, keep their old extension before the new: a.jpg.png and a.bmp.png.
std::vector<fs::path> png_names(const std::vector<std::string>& paths);

// Throws InputError if `names` under any of `outputs` would share a folder with an original, or with the
// files of another output. Links are followed.
void check_outputs(const std::vector<fs::path>& outputs, const std::vector<fs::path>& names,
                   const std::vector<fs::path>& originals);

}  // namespace arsl
