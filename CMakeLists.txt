cmake_minimum_required(VERSION 3.29)
project(arsl VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(ARSL_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" $ENV{CI})

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
enable_testing()

# In dependency order: a folder may use only those before it.
foreach(folder core process graph zoo engine learn convolution libtorch fetch imaging data model metrics runs report audit study)
  add_subdirectory(lib/${folder})
endforeach()
add_subdirectory(apps/arsl)
add_subdirectory(tests)
