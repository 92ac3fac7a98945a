arsl_library(learn hwy::hwy OpenMP::OpenMP_CXX PUBLIC arsl_engine)
