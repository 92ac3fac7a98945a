arsl_library(convolution DNNL::dnnl hwy::hwy OpenMP::OpenMP_CXX PUBLIC arsl_graph)
