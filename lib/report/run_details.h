// Everything that the page shows about one run.
#pragma once

#include "report/results.h"
#include "report/thumbnails.h"

namespace arsl {

// Reads the run's predictions and history from its folder. The run must have finished. Only the best
// of a split, or a run with activation maps, shows its confused pairs.
Html run_details(const ReportedRun& reported, bool best, Thumbnails& thumbnails);

}  // namespace arsl
