// Slurm's own commands. One that is not installed is an InputError, and so is a job that sbatch refuses.
#pragma once

#include <string>
#include <vector>

namespace arsl::slurm {

// The most tasks in one array, numbered from 0. It is 0 where arrays are switched off.
size_t largest_array();

// Has Slurm check these sbatch options, and submits nothing.
void try_options(const std::vector<std::string>& options);

// A path as part of sbatch's --output, where % starts a symbol. One with a backslash is an InputError: Slurm
// drops them all.
std::string in_log_pattern(const std::string& path);

// Returns the job's id.
std::string submit(const std::vector<std::string>& arguments);

struct LiveTask {
  std::string job;  // an array's id
  size_t index = 0;
  std::string id;  // of this task alone
  bool pending = false;
  std::string reason;  // for waiting
  std::string name;
};

// The user's tasks that are waiting or running.
std::vector<LiveTask> live_tasks();

// Slurm accepts a job that is over its partition's limits, even in a trial, and leaves it pending for ever.
// That is an InputError here.
void reject_if_stuck(const std::vector<std::string>& jobs);

void cancel(const std::vector<std::string>& ids);

}  // namespace arsl::slurm
