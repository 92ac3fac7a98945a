arsl_library(video arsl_process PUBLIC arsl_model)
add_dependencies(arsl_video arsl_media)
