// What the module's own files share: its functions, and FFmpeg's objects with owners.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>
}

#include "media/media.h"

namespace arsl::media {

std::unique_ptr<FrameSource> open_video(const fs::path& file);
std::unique_ptr<FrameSource> open_camera(const fs::path& device);
std::unique_ptr<VideoWriter> make_writer(const fs::path& file, const std::string& container);
std::vector<Box> find_faces(const cv::Mat& picture);

template <typename Object, void (*free_object)(Object**)>
struct Free {
  void operator()(Object* object) const { free_object(&object); }
};

template <typename Object, void (*free_object)(Object**)>
using Owned = std::unique_ptr<Object, Free<Object, free_object>>;

using Codec = Owned<AVCodecContext, avcodec_free_context>;
using Frame = Owned<AVFrame, av_frame_free>;
using Packet = Owned<AVPacket, av_packet_free>;
using Scaler = Owned<SwsContext, sws_free_context>;

// FFmpeg's words for an error code.
std::string describe(int error);

// A file's name in the one form that FFmpeg cannot take for an address.
std::string local_url(const fs::path& file);

// An RGB frame with pixels of its own.
Frame rgb_frame(cv::Size size);

// Shares the pixels of an RGB frame.
cv::Mat pixels_of(const AVFrame& frame);

}  // namespace arsl::media
