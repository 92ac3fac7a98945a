add_library(arsl_warnings INTERFACE)
target_compile_options(arsl_warnings INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${ARSL_WARNINGS_AS_ERRORS}>:-Werror>)

# Makes the library arsl_NAME from the current folder. The other arguments are what it links.
function(arsl_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(arsl_${name} STATIC ${sources})
  target_include_directories(arsl_${name} PUBLIC ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(arsl_${name} PRIVATE arsl_warnings ${ARGN})
endfunction()

# The program finds its modules relative to itself, in the build folder and once installed. One run path
# serves both, since CMake pads one that it must rewrite with empty entries, which mean the current folder.
set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR}/modules)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_custom_target(modules)

# Makes and installs the module arsl_NAME from the current folder, for find_in_module("NAME", ...) in
# core/modules.h. The other arguments are what it links; static libraries need POSITION_INDEPENDENT_CODE.
function(arsl_module name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(arsl_${name} MODULE ${sources})
  target_link_libraries(arsl_${name} PRIVATE arsl_warnings ${ARGN})
  target_link_options(arsl_${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(arsl_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/modules BUILD_WITH_INSTALL_RPATH ON)
  add_dependencies(modules arsl_${name})
  set_property(TARGET modules APPEND PROPERTY NAMES ${name})
  install(TARGETS arsl_${name} DESTINATION lib/arsl)
endfunction()

# Makes the program test_FOLDER from tests/FOLDER. The other arguments are the libraries that it links.
function(arsl_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE arsl_test_support ${ARGN})
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(test_${folder} REUSE_FROM arsl_test_support)
  endif()
  gtest_discover_tests(test_${folder} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
  add_dependencies(tests test_${folder})
endfunction()
