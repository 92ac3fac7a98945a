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
