find_package(Protobuf CONFIG REQUIRED)
# Only protobuf's inline encoders are used, so the linker drops the library and arsl starts no later.
arsl_library(onnx protobuf::libprotobuf-lite PUBLIC arsl_model)
