arsl_library(core OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS} PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(folders.cpp PROPERTIES COMPILE_DEFINITIONS ARSL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_source_files_properties(modules.cpp PROPERTIES
  COMPILE_DEFINITIONS ARSL_MODULES="$<JOIN:$<TARGET_PROPERTY:modules,NAMES>,$<COMMA>>")
