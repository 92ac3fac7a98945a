arsl_library(imaging opencv_imgcodecs PkgConfig::jpeg PkgConfig::heif PkgConfig::pango PUBLIC arsl_core opencv_core opencv_imgproc)
target_compile_options(arsl_imaging PRIVATE -fopenmp-simd)
