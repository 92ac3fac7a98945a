arsl_module(libtorch arsl_convolution torch)
target_compile_definitions(arsl_libtorch PRIVATE ARSL_WITH_CPU_KERNELS=1 ARSL_WITH_CUDA=$<TARGET_EXISTS:torch_cuda>)
set_target_properties(arsl_core arsl_graph arsl_convolution PROPERTIES POSITION_INDEPENDENT_CODE ON)

# scripts/peers/gpu builds this by itself. The target only tells clang-tidy how to read it.
add_library(gpu_bridge OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/scripts/peers/gpu/bridge.cpp)
target_link_libraries(gpu_bridge PRIVATE arsl_warnings arsl_graph)
