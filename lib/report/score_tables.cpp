#include "report/score_tables.h"

#include <fmt/ranges.h>

#include <set>

#include "core/progress.h"
#include "report/trust_sections.h"

namespace arsl {
namespace {

// Of the finished runs; one may lack the figure.
template <typename Figure>
std::vector<double> figures_of(const Runs& runs, const Figure& figure) {
  std::vector<double> values;
  for (const ReportedRun* run : finished(runs)) {
    if (const std::optional<double> value = figure(*run->summary)) values.push_back(*value);
  }
  return values;
}

template <typename Figure>
Cell percent_cell(const Runs& runs, const Figure& figure) {
  return {percent_spread(figures_of(runs, figure))};
}

Cell rate_cell(const Runs& runs, Rates Scores::* mean, double Rates::* rate) {
  return percent_cell(runs, [&](const RunSummary& run) { return run.test.*mean.*rate; });
}

Cell missing_cell(const Runs& runs, size_t span) {
  Texts statuses;
  for (const ReportedRun* run : runs) add_once(statuses, run->status);
  return {.text = runs.empty() ? no_figure : fmt::to_string(fmt::join(statuses, ", ")),
          .style = Cell::Style::missing,
          .span = span};
}

// What a reader must know before quoting an accuracy of these runs.
Cell with_caveats(Cell cell, const Runs& runs) {
  Texts caveats;
  const Runs done = finished(runs);
  if (std::ranges::any_of(done, &ReportedRun::random_weights)) caveats.emplace_back("random weights");
  if (done.size() < runs.size()) caveats.push_back(fmt::format("{} of {} runs", done.size(), runs.size()));
  cell.note = fmt::to_string(fmt::join(caveats, ", "));
  return cell;
}

// Whether each has the most merit, in the mean, among two or more on just the same splits.
std::vector<bool> winners(const std::vector<Runs>& rivals) {
  std::map<std::multiset<std::string>, std::vector<size_t>> contests;
  std::vector<Merit> means;
  for (const Runs& runs : rivals) {
    std::multiset<std::string> splits;
    for (const ReportedRun* run : finished(runs)) splits.insert(split_of(run->summary->record));
    if (!splits.empty()) contests[splits].push_back(means.size());
    const auto mean = [&](double RunSummary::* figure) {
      return spread_of(figures_of(runs, std::mem_fn(figure))).mean;
    };
    means.push_back(merit_of(mean(&RunSummary::val_accuracy), mean(&RunSummary::val_loss)));
  }
  std::vector<bool> wins(rivals.size());
  for (const auto& [splits, contest] : contests) {
    if (contest.size() > 1) wins[std::ranges::max(contest, {}, [&](size_t i) { return means[i]; })] = true;
  }
  return wins;
}

size_t width_of(const Row& row) {
  size_t width = 0;
  for (const Cell& cell : row) width += cell.span;
  return width;
}

void fill(Table& table, const std::vector<Entrant>& entrants, const std::function<Row(size_t)>& figures) {
  for (size_t i = 0; i < entrants.size(); ++i) {
    const Entrant& entrant = entrants[i];
    Row row = label_cells(entrant.labels);
    const size_t columns = width_of(table.head.back()) - row.size();
    append(row, finished(entrant.runs).empty() ? Row{missing_cell(entrant.runs, columns)} : figures(i));
    (entrant.in_foot ? table.foot : table.body).push_back(std::move(row));
  }
}

// For rows of figures that start with validation accuracy.
void fill_and_mark_best(Table& table, const std::vector<Entrant>& entrants,
                        const std::function<Row(const Runs&)>& figures) {
  std::vector<Runs> rivals;
  rivals.reserve(entrants.size());
  for (const Entrant& entrant : entrants) rivals.push_back(entrant.runs);
  const std::vector<bool> wins = winners(rivals);
  fill(table, entrants, [&](size_t i) {
    Row row = figures(rivals[i]);
    if (wins[i]) row.front().style = Cell::Style::best;
    return row;
  });
}

Row spanning_heads(size_t labels, const std::vector<std::pair<std::string, size_t>>& groups) {
  Row row = label_cells(Texts(labels));
  for (const auto& [text, span] : groups) row.push_back({.text = text, .span = span});
  return row;
}

std::optional<double> other_accuracy(const RunSummary& run) {
  return run.other_test ? std::optional(run.other_test->accuracy) : std::nullopt;
}

Row score_cells(const Runs& runs, bool with_other_test) {
  Row row = accuracy_cells(runs);
  if (with_other_test) row.push_back(with_caveats(percent_cell(runs, other_accuracy), runs));
  for (const auto mean : {&Scores::macro, &Scores::weighted}) {
    for (const auto rate : {&Rates::precision, &Rates::recall, &Rates::f1}) {
      row.push_back(rate_cell(runs, mean, rate));
    }
  }
  return row;
}

Row rate_and_cost_cells(const Runs& runs) {
  Row row;
  for (const auto rate : {&Rates::recall, &Rates::specificity, &Rates::g_measure}) {
    row.push_back(rate_cell(runs, &Scores::macro, rate));
  }
  const auto one_vs_rest = [](const RunSummary& run) { return run.test.one_vs_rest_accuracy; };
  row.push_back(with_caveats(percent_cell(runs, one_vs_rest), runs));
  const auto parameters = static_cast<size_t>(
      spread_of(figures_of(runs, [](const RunSummary& run) { return run.record.parameters; })).mean);
  append(row, {{with_commas(parameters)}, {megabytes(parameters)}, classify_time_cell(runs)});
  return row;
}

// A row for each key across, in which neighbours that agree so far share a cell; then the columns' names.
std::vector<Row> pivot_head(const std::vector<Texts>& columns, const Texts& side, const Texts& across) {
  std::vector<Row> head;
  for (size_t level = 0; level < across.size(); ++level) {
    Row& row =
        head.emplace_back(1, Cell{.text = across[level], .style = Cell::Style::label, .span = side.size()});
    for (size_t i = 0; i < columns.size(); ++i) {
      if (i > 0 && std::equal(columns[i].data(), columns[i].data() + level + 1, columns[i - 1].data())) {
        row.back().span += 2;
      } else {
        row.push_back({.text = columns[i][level], .span = 2});
      }
    }
  }
  head.push_back(label_cells(side));
  for (size_t i = 0; i < columns.size(); ++i) append(head.back(), {{"Val."}, {"Test"}});
  return head;
}

Row pivot_row(const Runs& runs, const std::vector<Texts>& columns, const Texts& side, const Texts& across) {
  std::vector<Runs> cells(columns.size());
  for (const ReportedRun* run : runs) {
    cells[std::ranges::find(columns, run->values(across)) - columns.begin()].push_back(run);
  }
  const std::vector<bool> wins = winners(cells);
  Row row = label_cells(runs.front()->values(side));
  for (size_t i = 0; i < cells.size(); ++i) {
    Row pair = accuracy_cells(cells[i]);
    if (wins[i]) pair.front().style = Cell::Style::best;
    append(row, pair);
  }
  return row;
}

}  // namespace

std::string percent_spread(const std::vector<double>& fractions) {
  if (fractions.empty()) return no_figure;
  const Spread spread = spread_of(fractions);
  return percent(spread.mean) + (fractions.size() == 1 ? "" : " ± " + percent(spread.deviation));
}

std::string megabytes(size_t parameters) { return fmt::format("{:.1f}", 4e-6 * parameters); }

Cell classify_time_cell(const Runs& runs) {
  std::vector<double> seconds;
  Texts setups;
  for (const ReportedRun* run : finished(runs)) {
    const std::optional<ClassifyTime>& time = run->summary->record.classify;
    if (!time) continue;
    seconds.push_back(time->seconds);
    add_once(setups, fmt::format("{}, batch {}", time->device, time->batch));
  }
  if (seconds.empty()) return {no_figure};
  const double mean = spread_of(seconds).mean;
  return {.text = mean < 60 ? fmt::format("{:.2f} s", mean) : format_duration(mean),
          .note = fmt::to_string(fmt::join(setups, "; "))};
}

Row accuracy_cells(const Runs& runs) {
  if (finished(runs).empty()) return {missing_cell(runs, 2)};
  Row row = {percent_cell(runs, [](const RunSummary& run) { return run.val_accuracy; }),
             percent_cell(runs, [](const RunSummary& run) { return run.test.accuracy; })};
  for (Cell& cell : row) {
    cell = with_caveats(cell, runs);
    if (runs.size() == 1) cell.anchor = runs.front()->anchor;
  }
  return row;
}

Table brief_table(const Texts& headings, const std::vector<Entrant>& entrants) {
  const auto is_single = [](const Entrant& entrant) { return entrant.runs.size() == 1; };
  const bool with_intervals = std::ranges::any_of(entrants, is_single);
  Texts columns = {"Val.", "Test", "Macro F1"};
  if (with_intervals) columns.insert(columns.begin() + 2, "95% interval");
  Table table{.head = {heading_row(headings, columns)}};
  fill_and_mark_best(table, entrants, [&](const Runs& runs) {
    Row row = accuracy_cells(runs);
    if (with_intervals)
      row.push_back(runs.size() == 1 ? interval_cell(runs.front()->summary->trust) : Cell{no_figure});
    row.push_back(rate_cell(runs, &Scores::macro, &Rates::f1));
    return row;
  });
  return table;
}

Table scores_table(const Texts& headings, const std::vector<Entrant>& entrants) {
  const bool with_other_test = std::ranges::any_of(
      entrants, [](const Entrant& entrant) { return !figures_of(entrant.runs, other_accuracy).empty(); });
  Texts columns = {"Val.", "Test", "Precision", "Recall", "F1", "Precision", "Recall", "F1"};
  if (with_other_test) columns.insert(columns.begin() + 2, "Other dataset");
  Table table{
      "Scores, %. The means over classes are on the test pictures.",
      {spanning_heads(headings.size(),
                      {{"Accuracy", with_other_test ? 3 : 2}, {"Macro mean", 3}, {"Weighted mean", 3}}),
       heading_row(headings, columns)}};
  fill_and_mark_best(table, entrants, [&](const Runs& runs) { return score_cells(runs, with_other_test); });
  return table;
}

Table rates_and_cost_table(const Texts& headings, const std::vector<Entrant>& entrants) {
  Table table{
      "Each class against the rest, %, and what the network costs. The time is for all test pictures.",
      {spanning_heads(headings.size(), {{"Macro mean", 4}, {"Cost", 3}}),
       heading_row(headings, {"Sensitivity", "Specificity", "G-measure", "1-vs-rest accuracy", "Parameters",
                              "Size, MB", "Time to classify"})}};
  fill(table, entrants, [&](size_t i) { return rate_and_cost_cells(entrants[i].runs); });
  return table;
}

Table pivot_table(const Runs& runs, const Texts& side, const Texts& across) {
  std::vector<Texts> columns;
  for (const Runs& column : group_by_keys(runs, across)) columns.push_back(column.front()->values(across));
  // Each key's values keep the config's order, with the last key changing fastest.
  for (size_t level = across.size(); level-- > 0;) {
    const auto groups = group_by(
        columns, [&](const Texts& values) { return Texts(values.data(), values.data() + level + 1); });
    columns.clear();
    for (const auto& group : groups) columns.insert(columns.end(), group.begin(), group.end());
  }
  Table table{"Validation and test accuracy, %.", pivot_head(columns, side, across)};
  for (const Runs& row : group_by_keys(runs, side))
    table.body.push_back(pivot_row(row, columns, side, across));
  return table;
}

}  // namespace arsl
