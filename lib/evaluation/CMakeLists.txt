arsl_library(evaluation arsl_report PUBLIC arsl_model arsl_runs)
