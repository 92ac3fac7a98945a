// Tables that compare detectors.
#pragma once

#include "report/entrants.h"

namespace arsl {

// mAP on validation and test, with the interval of a single run's.
Table detector_brief_table(const Texts& headings, const std::vector<Entrant>& entrants);

// Both mAPs on validation and test, then precision, recall and F1, then the cost.
Table detector_scores_table(const Texts& headings, const std::vector<Entrant>& entrants);

// For each split on which detectors differ in their parts: each against the plainest. Nothing without any.
std::optional<Section> ablation_section(const Results& results);

}  // namespace arsl
