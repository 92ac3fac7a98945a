execute_process(COMMAND git -C ${SOURCE} rev-parse --short=12 HEAD
  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit "unknown commit")
endif()
file(WRITE commit.h "#define ARSL_VERSION \"${VERSION}\"\n#define ARSL_COMMIT \"${commit}\"\n")
