arsl_library(detect PUBLIC arsl_zoo)
