arsl_library(runs PUBLIC arsl_metrics)
