arsl_library(metrics Eigen3::Eigen PUBLIC arsl_core)
