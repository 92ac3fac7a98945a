arsl_library(zoo PUBLIC arsl_graph)
