arsl_library(imaging opencv_imgcodecs PkgConfig::jpeg PkgConfig::heif PkgConfig::pango PUBLIC arsl_core opencv_core opencv_imgproc)
target_compile_options(arsl_imaging PRIVATE -fopenmp-simd)
find_file(ARSL_FONT_FILE DejaVuSans.ttf PATHS ${pango_PREFIX}/fonts NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set_source_files_properties(draw_text.cpp PROPERTIES COMPILE_DEFINITIONS ARSL_FONT_FILE="${ARSL_FONT_FILE}")
