arsl_library(slurm arsl_process PUBLIC arsl_workers)
