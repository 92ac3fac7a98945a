// The report on stored runs.
#pragma once

#include <string>
#include <vector>

#include "core/files.h"

namespace arsl {

// Reads results folders and run folders, and writes report.html, summary.csv, summary.json and summary.txt
// into `out`. Returns summary.txt: the main tables, for a terminal. Given `exported`, it also writes each
// table there as LaTeX and Markdown, and each plot as SVG.
std::string write_report(const std::vector<fs::path>& folders, const fs::path& out,
                         const fs::path& exported = {});

}  // namespace arsl
