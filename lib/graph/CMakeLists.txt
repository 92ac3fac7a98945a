arsl_library(graph PUBLIC arsl_core)
