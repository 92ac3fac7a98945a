// Trains jobs into their run folders.
#pragma once

#include "study/plan.h"

namespace arsl {

// Skips the jobs that are finished or have failed, and resumes those that were interrupted.
void complete_runs(const std::vector<Job*>& jobs, const fs::path& results);

}  // namespace arsl
