// Slurm's own commands. One that is not installed is an InputError, and so is a job that sbatch refuses.
#pragma once

#include <string>
#include <vector>

namespace arsl::slurm {

// The most tasks in one array, numbered from 0. It is 0 where arrays are switched off.
size_t largest_array();

// Has Slurm say whether a job with these sbatch options could ever start. It would accept some that cannot,
// such as one over its partition's time limit, and leave them pending.
void try_options(const std::vector<std::string>& options);

// Returns the job's id.
std::string submit(const std::vector<std::string>& arguments);

struct LiveTask {
  std::string job;  // an array's id
  size_t index = 0;
  std::string id;  // of this task alone
  bool pending = false;
  std::string name;
};

// The user's tasks that are waiting or running.
std::vector<LiveTask> live_tasks();

void cancel(const std::vector<std::string>& ids);

}  // namespace arsl::slurm
