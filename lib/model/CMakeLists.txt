arsl_library(model PUBLIC arsl_learn arsl_data arsl_fetch)
