// Hands a study's missing work to Slurm: the features, then the trainings and searches, then the report.
#pragma once

#include "workers/batch.h"

namespace arsl {

struct SubmittedJob {
  std::string id;
  std::string stage;  // features, train, search or report
  size_t tasks = 0;
};

struct Submission {
  std::vector<SubmittedJob> jobs;
  size_t queued_before = 0;  // tasks that were already waiting or running, and still serve
  fs::path logs;             // of the jobs, if there are any
  std::vector<FailedRun> impossible;

  // Nothing is missing and nothing is queued, so the study can be concluded on the spot.
  bool is_complete() const { return jobs.empty() && queued_before == 0; }
};

// Each task is `program work BATCH NUMBER`. If Slurm refuses one job, the others are withdrawn.
// The caller holds an AssumedNode with gpus_per_task GPUs.
Submission submit_study(const StudyRequest& request, const fs::path& program);

}  // namespace arsl
