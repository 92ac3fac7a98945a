// Tables that compare runs. Wherever several runs share a cell, it holds their mean ± deviation.
#pragma once

#include <functional>

#include "report/results.h"
#include "report/table.h"

namespace arsl {

// A row of a table: one experiment, run once or repeated.
struct Entrant {
  Texts labels;
  Runs runs;
  bool in_foot = false;
};

// Accuracy on validation and test, a single run's interval, and macro F1.
Table brief_table(const Texts& headings, const std::vector<Entrant>& entrants);

// Accuracy on validation and test, then macro and weighted precision, recall and F1.
Table scores_table(const Texts& headings, const std::vector<Entrant>& entrants);

// Sensitivity, specificity, G-measure and the one-against-the-rest accuracy, then size and time to classify.
Table rates_and_cost_table(const Texts& headings, const std::vector<Entrant>& entrants);

// Validation and test accuracy, with a row for each combination of `side` and two columns for each of
// `across`.
Table pivot_table(const Runs& runs, const Texts& side, const Texts& across);

// Two cells, validation and test, or one as wide that says why there is no figure.
Row accuracy_cells(const Runs& runs);

// "98.65", or "98.65 ± 0.21" for several fractions.
std::string percent_spread(const std::vector<double>& fractions);

// "1.9 s", with "cpu, batch 64" as its note.
Cell classify_time_cell(const Runs& runs);

std::string megabytes(size_t parameters);

}  // namespace arsl
