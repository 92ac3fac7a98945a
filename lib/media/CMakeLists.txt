find_package(OpenCV 4 REQUIRED COMPONENTS objdetect)
pkg_check_modules(ffmpeg REQUIRED IMPORTED_TARGET libavcodec libavdevice libavformat libavutil libswscale)
arsl_module(media arsl_core opencv_core opencv_imgproc opencv_objdetect PkgConfig::ffmpeg ${CMAKE_DL_LIBS})
