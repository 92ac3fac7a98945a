// CSV as spreadsheets save it, and CSV that is safe to open in one.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace arsl {

using CsvRow = std::vector<std::string>;

struct CsvTable {
  std::filesystem::path file;
  CsvRow header;
  std::vector<CsvRow> rows;  // each as long as the header
  std::vector<int> lines;    // where each row starts in the file

  // Names match whatever their case and surrounding space.
  std::optional<size_t> find_column(std::string_view name) const;
  // As find_column, but a missing column is an InputError.
  size_t column(std::string_view name) const;
};

// UTF-8, with any line ending and the header's separator: comma, semicolon or tab. Blank rows are dropped.
CsvTable read_csv(const std::filesystem::path& file);

// The first row is the header. A cell that a spreadsheet would run as a formula gets a leading apostrophe,
// which read_csv removes.
std::string format_csv(const std::vector<CsvRow>& rows);

}  // namespace arsl
