arsl_library(imaging opencv_imgcodecs PkgConfig::turbojpeg PkgConfig::heif PkgConfig::pango PUBLIC arsl_core opencv_core opencv_imgproc)
