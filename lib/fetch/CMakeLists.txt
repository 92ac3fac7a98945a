arsl_library(fetch CURL::libcurl OpenSSL::Crypto LibArchive::LibArchive HighFive::HighFive PUBLIC arsl_zoo)
