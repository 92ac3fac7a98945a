#include "media/module.h"

#include <array>

namespace arsl::media {
namespace {

MediaFunctions start() {
  av_log_set_level(AV_LOG_QUIET);  // arsl words its own messages
  return {open_video, open_camera, make_writer, find_faces};
}

}  // namespace

std::string describe(int error) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), error);
}

std::string local_url(const fs::path& file) { return "file:" + fs::absolute(file).string(); }

Frame rgb_frame(cv::Size size) {
  Frame frame(av_frame_alloc());
  frame->format = AV_PIX_FMT_RGB24;
  frame->width = size.width;
  frame->height = size.height;
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
  return frame;
}

cv::Mat pixels_of(const AVFrame& frame) {
  return {frame.height, frame.width, CV_8UC3, frame.data[0], static_cast<size_t>(frame.linesize[0])};
}

extern "C" const MediaFunctions arsl_media = start();

}  // namespace arsl::media
