arsl_library(model arsl_fetch PUBLIC arsl_learn arsl_data)
