// Small helpers for names and typed values.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace arsl {

// A UTF-8 file without its byte-order mark. Any other encoding is an InputError.
std::string read_text(const std::filesystem::path& file);

bool is_utf8(std::string_view text);
std::string_view trim(std::string_view text);

// ASCII letters only.
std::string lower_case(std::string_view text);

// The pieces between separators, trimmed.
std::vector<std::string> split(std::string_view text, char separator);

// The whole text as a finite number.
std::optional<double> parse_number(std::string_view text);

// The candidate with the fewest edits from `name`, for "did you mean".
std::string nearest_name(std::string_view name, const std::vector<std::string>& candidates);

// Rows as aligned columns for a terminal.
std::string format_columns(const std::vector<std::vector<std::string>>& rows);

}  // namespace arsl
