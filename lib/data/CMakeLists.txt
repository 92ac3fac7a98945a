arsl_library(data arsl_fetch yaml-cpp::yaml-cpp PkgConfig::utf8proc PUBLIC arsl_imaging)
