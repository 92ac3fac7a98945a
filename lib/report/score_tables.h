// Tables that compare runs. No table may hold both classifiers and detectors.
#pragma once

#include "report/entrants.h"

namespace arsl {

// Accuracy on validation and test, a single run's interval, and macro F1; or the detectors' mAPs.
Table brief_table(const Texts& headings, const std::vector<Entrant>& entrants);

// Accuracy on validation and test, then macro and weighted precision, recall and F1.
Table scores_table(const Texts& headings, const std::vector<Entrant>& entrants);

// That, and a table of sensitivity, specificity, G-measure, the one-against-the-rest accuracy, size and time
// to classify. Detectors have one table for all.
std::vector<Table> full_tables(const Texts& headings, const std::vector<Entrant>& entrants);

// Validation and test scores, with a row for each combination of `side` and two columns for each of
// `across`.
Table pivot_table(const Runs& runs, const Texts& side, const Texts& across);

// Two cells, validation and test, or one as wide that says why there is no figure.
Row accuracy_cells(const Runs& runs);

// "1.9 s", with "cpu, batch 64" as its note.
Cell classify_time_cell(const Runs& runs);

size_t mean_parameters(const Runs& runs);
std::string megabytes(size_t parameters);

}  // namespace arsl
