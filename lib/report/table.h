// Tables as data, so that the page and the terminal show the same figures.
#pragma once

#include <optional>
#include <vector>

#include "report/html.h"

namespace arsl {

struct Cell {
  enum class Style { figure, label, best, missing };

  std::string text;
  Style style = Style::figure;
  std::string note;    // small print that must stay beside the text
  std::string anchor;  // of a run's section
  size_t span = 1;     // in columns
};

using Row = std::vector<Cell>;

struct Table {
  std::string caption;
  std::vector<Row> head;
  std::vector<Row> body;
  std::vector<Row> foot;  // means, or the votes under their members
};

// A titled part of the report.
struct Section {
  std::string title;
  std::vector<std::string> notes;
  Html figure;
  std::vector<Table> tables;
  std::vector<std::string> footnotes;
  std::optional<Table> brief;  // what a terminal shows instead of the tables
};

constexpr auto no_figure = "–";
constexpr auto best_mark_note = "* the best by validation, among runs on the same split";

Cell label_cell(std::string text, std::string note = "");
Row label_cells(const std::vector<std::string>& texts);
// The labels, then a heading for each column of figures.
Row heading_row(const std::vector<std::string>& labels, const std::vector<std::string>& figures);
void append(Row& row, const Row& more);

// "98.65" for 0.9865.
std::string percent(double fraction);
// "4,499".
std::string with_commas(size_t number);
// "1 run" or "1,200 runs".
std::string count_of(size_t number, std::string_view noun);

Html to_html(const Table& table);
// Without the title.
Html to_html(const Section& section);
std::string to_text(const Section& section);

}  // namespace arsl
