arsl_library(learn torch hwy::hwy PUBLIC arsl_engine)
