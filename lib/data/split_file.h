// A split file: a CSV with the columns path and part.
#pragma once

#include <unordered_map>

#include "core/csv.h"

namespace arsl {

// The first row for each path, by its comparable_path. A path in two parts is an InputError.
std::unordered_map<std::string, size_t> rows_of_split(const CsvTable& table);

}  // namespace arsl
