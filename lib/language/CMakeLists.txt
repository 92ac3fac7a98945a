arsl_library(language arsl_report opencv_imgcodecs PkgConfig::utf8proc PUBLIC arsl_data)
