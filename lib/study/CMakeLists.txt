arsl_library(study arsl_fetch arsl_report yaml-cpp::yaml-cpp PUBLIC arsl_model arsl_runs)
