arsl_library(learn torch hwy::hwy OpenMP::OpenMP_CXX PUBLIC arsl_engine)
