arsl_library(audit arsl_report PUBLIC arsl_model)
