#include <fmt/ranges.h>

#include "report/table.h"

namespace arsl {
namespace {

// Where the text would open a list or underline a heading, the place of the mark that does it.
size_t block_mark(const std::string& text) {
  const auto ends_word = [&](size_t at) { return at + 1 == text.size() || text[at + 1] == ' '; };
  const size_t first = text.find_first_not_of(' ');
  const size_t mark = text.find_first_not_of("0123456789", first);
  if (mark == std::string::npos) return mark;
  if (mark > first)
    return (text[mark] == '.' || text[mark] == ')') && ends_word(mark) ? mark : std::string::npos;
  const bool is_sign = std::string_view("-+=").find(text[mark]) != std::string_view::npos;
  return is_sign && (ends_word(mark) || text[mark + 1] == text[mark]) ? mark : std::string::npos;
}

std::string cell_markdown(const Cell& cell) {
  const std::string text = markdown_text(cell.text);
  return (cell.style == Cell::Style::best ? "**" + text + "**" : text) +
         (cell.note.empty() ? "" : " (" + markdown_text(cell.note) + ")");
}

std::string line_of(const std::vector<std::string>& cells) {
  return fmt::format("| {} |\n", fmt::join(cells, " | "));
}

// Markdown has one row of headings and no spans, so each heading takes in those above it.
std::vector<std::string> flat_headings(const Table& table, size_t columns) {
  std::vector<std::string> headings(columns);
  for (const Row& row : table.head) {
    auto heading = headings.begin();
    for (const Cell& cell : row) {
      for (size_t i = 0; i < cell.span; ++i, ++heading)
        *heading += (heading->empty() || cell.text.empty() ? "" : ", ") + cell_markdown(cell);
    }
  }
  return headings;
}

}  // namespace

std::string markdown_text(std::string_view text) {
  const std::string plain = legible(text);
  const size_t mark = block_mark(plain);
  std::string safe;
  for (size_t i = 0; i < plain.size(); ++i) {
    if (i == mark || std::string_view("\\`*_[]<>|&~$#").find(plain[i]) != std::string_view::npos)
      safe += '\\';
    safe += plain[i];
  }
  return safe;
}

std::string to_markdown(const Table& table) {
  const std::vector<bool> labels = label_columns(table);
  std::vector<std::string> rules;
  rules.reserve(labels.size());
  for (const bool is_label : labels) rules.emplace_back(is_label ? "---" : "---:");
  std::string text = table.caption.empty() ? "" : markdown_text(table.caption) + "\n\n";
  text += line_of(flat_headings(table, labels.size())) + line_of(rules);
  for (const auto* part : {&table.body, &table.foot}) {
    for (const Row& row : *part) {
      std::vector<std::string> cells;
      for (const Cell& cell : row) {
        cells.push_back(cell_markdown(cell));
        cells.resize(cells.size() + cell.span - 1);
      }
      cells.resize(labels.size());
      text += line_of(cells);
    }
  }
  return text;
}

}  // namespace arsl
