arsl_library(engine DNNL::dnnl hwy::hwy OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS} PUBLIC arsl_graph)
set_property(SOURCE libtorch.cpp PROPERTY COMPILE_DEFINITIONS
  ARSL_LIBTORCH_MODULE="$<TARGET_FILE_NAME:arsl_libtorch>"
  ARSL_LIBTORCH_VERSION="${Torch_VERSION}"
  ARSL_LIBTORCH_HAS_CUDA=$<TARGET_EXISTS:torch_cuda>)

# Whatever links the engine gets the module built, and finds it by its run path.
add_dependencies(arsl_engine arsl_libtorch)
target_link_options(arsl_engine INTERFACE "LINKER:-rpath,$<TARGET_FILE_DIR:arsl_libtorch>")
