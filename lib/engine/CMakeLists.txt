arsl_library(engine DNNL::dnnl hwy::hwy OpenMP::OpenMP_CXX PUBLIC arsl_graph)
set_property(SOURCE libtorch.cpp PROPERTY COMPILE_DEFINITIONS
  ARSL_LIBTORCH_VERSION="${Torch_VERSION}"
  ARSL_LIBTORCH_HAS_CUDA=$<TARGET_EXISTS:torch_cuda>)

# Whatever links the engine gets the module built.
add_dependencies(arsl_engine arsl_libtorch)
