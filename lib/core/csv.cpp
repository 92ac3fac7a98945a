#include "core/csv.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"

namespace arsl {
namespace {

// Apostrophes are skipped, so that a cell which really starts with one survives the round trip.
bool looks_like_formula(std::string_view cell) {
  const size_t start = cell.find_first_not_of('\'');
  return start != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(cell[start]) != std::string_view::npos &&
         !parse_number(cell.substr(start));
}

char separator_of(std::string_view text) {
  const std::string_view start = trim(text);
  const std::string_view header = start.substr(0, start.find_first_of("\r\n"));
  return std::ranges::max({',', ';', '\t'}, {}, [&](char mark) { return std::ranges::count(header, mark); });
}

class Parser {
 public:
  Parser(std::string_view text, const fs::path& file)
      : rest_(text), file_(file), separator_(separator_of(text)) {}

  bool done() const { return rest_.empty(); }
  int line() const { return line_; }

  CsvRow row() {
    CsvRow cells{cell()};
    while (take(separator_)) cells.push_back(cell());
    take('\r');
    take('\n');
    ++line_;
    return cells;
  }

 private:
  bool take(char mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view until(std::string_view marks) {
    const std::string_view part = rest_.substr(0, rest_.find_first_of(marks));
    rest_.remove_prefix(part.size());
    return part;
  }

  std::string quoted() {
    std::string text;
    while (true) {
      text += until("\"");
      if (!take('"')) reject("{}:{}: a quotation mark is never closed", file_.string(), line_);
      if (!take('"')) break;
      text += '"';
    }
    line_ += static_cast<int>(std::ranges::count(text, '\n'));
    return text;
  }

  std::string cell() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    std::string text = take('"') ? quoted() : "";
    text += trim(until(std::string{separator_, '\r', '\n'}));
    if (text.starts_with('\'') && looks_like_formula(text)) text.erase(0, 1);
    return text;
  }

  std::string_view rest_;
  const fs::path& file_;
  char separator_;
  int line_ = 1;
};

void append_cell(std::string& text, const std::string& cell) {
  const bool quote = cell.find_first_of(",;\t\"\r\n") != std::string::npos || trim(cell) != cell;
  if (quote) text += '"';
  if (looks_like_formula(cell)) text += '\'';
  for (const char letter : cell) text.append(letter == '"' ? 2 : 1, letter);
  if (quote) text += '"';
}

}  // namespace

std::optional<size_t> CsvTable::find_column(std::string_view name) const {
  const auto found = std::ranges::find(header, lower_case(name), lower_case);
  if (found == header.end()) return std::nullopt;
  return found - header.begin();
}

size_t CsvTable::column(std::string_view name) const {
  if (const auto found = find_column(name)) return *found;
  reject("{} has no column '{}'; its first row must name the columns, and reads: {}", file.string(), name,
         fmt::join(header, ", "));
}

CsvTable read_csv(const fs::path& file) {
  std::string text = read_text(file);
  // Excel's hint of the separator becomes a blank row.
  if (text.starts_with("sep=") && text.find_first_of("\r\n") == 5) text.erase(0, 5);
  CsvTable table{.file = file};
  for (Parser parser(text, file); !parser.done();) {
    const int line = parser.line();
    CsvRow row = parser.row();
    while (!row.empty() && row.back().empty()) row.pop_back();
    if (row.empty()) continue;
    if (table.header.empty()) {
      table.header = std::move(row);
      continue;
    }
    if (row.size() > table.header.size()) {
      reject(
          "{}:{}: {} cells under a header of {}; the first row must name the columns, and a cell that holds "
          "the "
          "separator must be quoted",
          file.string(), line, row.size(), table.header.size());
    }
    row.resize(table.header.size());
    table.rows.push_back(std::move(row));
    table.lines.push_back(line);
  }
  if (table.header.empty()) reject("{} is empty", file.string());
  return table;
}

std::string format_csv(const std::vector<CsvRow>& rows) {
  std::string text;
  for (const CsvRow& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      if (i > 0) text += ',';
      append_cell(text, row[i]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace arsl
