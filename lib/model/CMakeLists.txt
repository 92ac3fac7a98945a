find_package(ZLIB REQUIRED)
arsl_library(model ZLIB::ZLIB arsl_detect arsl_metrics PUBLIC arsl_learn arsl_data arsl_fetch)
