// `--slurm`.
#pragma once

#include "study/request.h"

namespace arsl {

// Submits what is missing and prints the jobs, or prints the tables if nothing is.
void submit_and_print(const StudyRequest& request, bool json);

}  // namespace arsl
