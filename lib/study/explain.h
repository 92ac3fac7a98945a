// What a finished run looks at, as pictures in its folder.
#pragma once

#include "study/plan.h"

namespace arsl {

// Writes the activation maps of a few right and wrong answers, unless the folder has them or the job is a
// detector or had no pictures. A failure is only a notice.
void explain_run(const Job& job, const fs::path& folder);

}  // namespace arsl
