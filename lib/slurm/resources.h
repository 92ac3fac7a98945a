// What each of a study's tasks asks Slurm for.
#pragma once

#include "study/config_file.h"

namespace arsl {

int gpus_per_task(const ConfigFile& config);

// The config's slurm section as options for sbatch.
std::vector<std::string> resource_options(const ConfigFile& config);

}  // namespace arsl
