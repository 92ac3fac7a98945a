// The parts of the report that say how far its accuracies can be trusted.
#pragma once

#include "report/results.h"
#include "report/table.h"

namespace arsl {

// For each split: its leakage, its signers, and what they mean for its best run. There must be one.
Section splits_section(const Results& results);

// Each run's interval and calibration, and its paired test against the best of its split.
Section uncertainty_section(const Results& results);

// Those figures of a finished run, and their names.
Texts uncertainty_headings();
Row uncertainty_cells(const ReportedRun& run);
// What they mean.
Texts uncertainty_notes(const Runs& runs);

// "91.50", or "unknown".
std::string leakage_text(const Trust& trust);
// "yes", "no" or "unknown".
std::string independence_text(const Trust& trust);
// "95.10–97.32".
std::string interval_text(const Accuracy& accuracy);
// That of the test accuracy, with a warning if it rests on few groups.
Cell interval_cell(const Trust& trust);
// "212 bursts".
std::string groups_text(const Trust& trust);
// A sentence with each signer's score. Empty if signers are unknown.
std::string signers_text(const RunSummary& run);
// "+1.25".
std::string change_text(double difference);
// "0.032", or "< 0.001".
std::string p_text(double p);
// A detector's test mAP@0.5, with its interval; a dash for a classifier.
Cell map50_cell(const RunSummary& run);

}  // namespace arsl
