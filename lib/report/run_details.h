// Everything that the page shows about one run.
#pragma once

#include "report/detail_parts.h"
#include "report/thumbnails.h"

namespace arsl {

// These read the run's predictions and history from its folder. The run must have finished.
// Only the best of a split, or a run with activation maps, shows its confused pairs.
RunDetails classifier_details(const ReportedRun& reported, bool best, Thumbnails& thumbnails);
RunDetails detector_details(const ReportedRun& reported, Thumbnails& thumbnails);

}  // namespace arsl
