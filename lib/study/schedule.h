// Trains many jobs: each backbone's features first, then the heads side by side, then what needs every core.
#pragma once

#include "study/plan.h"

namespace arsl {

struct TrainedJob {
  const Job& job;
  const Fitted& fitted;
  Examples examples;
  Examples other_examples;  // of test_dataset
  size_t hands_missed = 0;
  std::map<std::string, double> seconds;
};

struct JobHooks {
  std::string progress_title;  // empty shows no progress
  // Called alone on the machine, once the job's backbone is ready. Optional.
  std::function<void(const Job&)> before;
  // Optional.
  std::function<fs::path(const Job&)> checkpoint;
  // Called from any thread.
  std::function<void(const TrainedJob&)> finish;
};

constexpr std::string_view diverged_summary = "diverged";

// A job that throws gets its failure set, and the others go on.
void train_jobs(const std::vector<Job*>& jobs, const JobHooks& hooks);

}  // namespace arsl
