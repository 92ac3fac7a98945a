find_package(ZLIB REQUIRED)
arsl_library(model ZLIB::ZLIB PUBLIC arsl_learn arsl_data arsl_fetch)
