// JSON files that state their format version.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "core/files.h"

namespace arsl {

// Of everything in a results folder. Raise it when a file changes so that an older reader would misread it.
constexpr int results_format = 1;

std::string format_document(nlohmann::json document);
void write_document(const fs::path& file, nlohmann::json document);

// Hands the parsed file to `use`. Another version, bad JSON, or a field that `use` finds missing or of the
// wrong type is an InputError that names the file.
void read_document(const fs::path& file, const std::function<void(const nlohmann::json&)>& use);

}  // namespace arsl
