arsl_library(data arsl_fetch yaml-cpp::yaml-cpp PkgConfig::utf8proc PUBLIC arsl_imaging)

# The search is a few short loops, which only pay once they are unrolled.
set_source_files_properties(neighbours.cpp PROPERTIES COMPILE_OPTIONS -O3)
