arsl_library(engine torch DNNL::dnnl hwy::hwy OpenMP::OpenMP_CXX PUBLIC arsl_graph)
