// Everything that the page shows about one run.
#pragma once

#include "report/results.h"
#include "report/thumbnails.h"

namespace arsl {

// Reads the run's predictions and history from its folder. The run must have finished.
Html run_details(const ReportedRun& reported, Thumbnails& thumbnails);

}  // namespace arsl
