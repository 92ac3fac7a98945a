find_package(Protobuf CONFIG REQUIRED)
# Only protobuf's inline encoders are used. Linking it would have arsl load some seventy libraries as it starts.
arsl_library(onnx $<COMPILE_ONLY:protobuf::libprotobuf-lite> PUBLIC arsl_model)
