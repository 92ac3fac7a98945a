find_package(reproc++ CONFIG REQUIRED)
arsl_library(process PUBLIC arsl_core reproc++)
