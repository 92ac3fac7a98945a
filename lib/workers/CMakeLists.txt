arsl_library(workers arsl_process PUBLIC arsl_study)
