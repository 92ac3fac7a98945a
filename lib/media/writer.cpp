extern "C" {
#include <libavutil/opt.h>
}

#include "core/error.h"
#include "core/parallel.h"
#include "media/module.h"

namespace arsl::media {
namespace {

constexpr int ticks_a_second = 1000;

void close_output(AVFormatContext** output) {
  avio_closep(&(*output)->pb);
  avformat_free_context(*output);
}

void check(int status) {
  if (status < 0) fail("cannot write the annotated video: {}", describe(status));
}

class Writer : public VideoWriter {
 public:
  Writer(const fs::path& file, const std::string& container) {
    AVFormatContext* output = nullptr;
    check(avformat_alloc_output_context2(&output, nullptr, container.c_str(), nullptr));
    output_.reset(output);
    check(avio_open(&output_->pb, local_url(file).c_str(), AVIO_FLAG_WRITE));
  }

  void write(const cv::Mat& picture, double time) override {
    if (!encoder_) start(picture.size());
    const Frame rgb = rgb_frame(picture.size());
    picture.copyTo(pixels_of(*rgb));
    const Frame frame(av_frame_alloc());
    frame->format = encoder_->pix_fmt;
    frame->width = encoder_->width;
    frame->height = encoder_->height;
    frame->colorspace = encoder_->colorspace;
    check(sws_scale_frame(scaler_.get(), frame.get(), rgb.get()));
    const int64_t stamp = std::max<int64_t>(std::llround(time * ticks_a_second), last_stamp_ + 1);
    step_ = stamp - last_stamp_;
    frame->pts = last_stamp_ = stamp;
    encode(frame.get());
  }

  void finish() override {
    encode(nullptr);
    check(av_write_trailer(output_.get()));
    check(avio_closep(&output_->pb));
  }

 private:
  void start(cv::Size size) {
    const AVCodec* codec = avcodec_find_encoder(AV_CODEC_ID_H264);
    if (codec == nullptr) check(AVERROR_ENCODER_NOT_FOUND);
    encoder_.reset(avcodec_alloc_context3(codec));
    encoder_->pix_fmt = AV_PIX_FMT_YUV420P;  // what every player takes; it needs even sides
    encoder_->width = size.width + size.width % 2;
    encoder_->height = size.height + size.height % 2;
    encoder_->colorspace = AVCOL_SPC_BT709;
    encoder_->time_base = {1, ticks_a_second};
    encoder_->framerate = {30, 1};  // only a hint, since each frame keeps its own time
    encoder_->max_b_frames = 0;
    encoder_->thread_count = thread_count();
    encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    av_opt_set(encoder_->priv_data, "preset", "superfast", 0);
    check(avcodec_open2(encoder_.get(), codec, nullptr));
    stream_ = avformat_new_stream(output_.get(), nullptr);
    stream_->time_base = encoder_->time_base;
    check(avcodec_parameters_from_context(stream_->codecpar, encoder_.get()));
    check(avformat_write_header(output_.get(), nullptr));
  }

  // No frame flushes the encoder.
  void encode(const AVFrame* frame) {
    check(avcodec_send_frame(encoder_.get(), frame));
    int status = 0;
    while ((status = avcodec_receive_packet(encoder_.get(), packet_.get())) >= 0) {
      packet_->duration = step_;
      av_packet_rescale_ts(packet_.get(), encoder_->time_base, stream_->time_base);
      check(av_interleaved_write_frame(output_.get(), packet_.get()));
    }
    if (status != AVERROR(EAGAIN) && status != AVERROR_EOF) check(status);
  }

  Owned<AVFormatContext, close_output> output_;
  AVStream* stream_ = nullptr;
  Codec encoder_;
  Packet packet_{av_packet_alloc()};
  Scaler scaler_{sws_alloc_context()};
  int64_t last_stamp_ = -1;
  int64_t step_ = 1;
};

}  // namespace

std::unique_ptr<VideoWriter> make_writer(const fs::path& file, const std::string& container) {
  return std::make_unique<Writer>(file, container);
}

}  // namespace arsl::media
