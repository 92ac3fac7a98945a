arsl_library(doctor arsl_study PUBLIC arsl_core)
