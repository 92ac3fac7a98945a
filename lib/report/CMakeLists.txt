arsl_library(report arsl_imaging PUBLIC arsl_runs)
