find_package(inja CONFIG REQUIRED)
arsl_library(report arsl_imaging pantor::inja OpenSSL::Crypto PUBLIC arsl_runs)

# The page's template and style go into the binary, which then needs no file beside it.
file(READ template/page.html page_template)
file(READ template/style.css page_style)
file(READ template/figure.css figure_style)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS template/page.html template/style.css template/figure.css)
configure_file(template/embedded.h.in generated/embedded_template.h @ONLY)
target_include_directories(arsl_report SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# inja only joins finished pieces, so optimising it would cost build time and gain nothing.
set_source_files_properties(page.cpp PROPERTIES COMPILE_OPTIONS -O0)
