// Trains jobs into their run folders.
#pragma once

#include "study/plan.h"

namespace arsl {

// Skips the jobs that are finished or have failed, and resumes those that were interrupted.
void complete_runs(const std::vector<Job*>& jobs, const fs::path& results);

// The model file that MODEL names: a file, a run's folder, or a results folder's best run.
fs::path find_model(const fs::path& path);

}  // namespace arsl
