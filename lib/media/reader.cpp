extern "C" {
#include <libavdevice/avdevice.h>
}

#include <opencv2/core.hpp>

#include "core/error.h"
#include "core/parallel.h"
#include "media/module.h"

namespace arsl::media {
namespace {

using Input = Owned<AVFormatContext, avformat_close_input>;

// Formats that hold their own frames. FFmpeg also opens playlists, which name other files and addresses.
constexpr const char* containers =
    "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,mxf,dv,gif,yuv4mpegpipe,h264,hevc";
constexpr int64_t most_pixels = 8192 * 8192;
constexpr double duration_tolerance = 0.5;  // seconds by which a whole file may fall short of its header
constexpr double longest_step = 3600;       // a larger jump in time is a new clock, not a long frame

// `settings` is KEY=VALUE:KEY=VALUE. Gives an error code and no input if it fails.
std::pair<Input, int> open_input(const std::string& url, const AVInputFormat* format,
                                 const std::string& settings) {
  AVDictionary* options = nullptr;
  av_dict_parse_string(&options, settings.c_str(), "=", ":", 0);
  AVFormatContext* context = nullptr;
  int error = avformat_open_input(&context, url.c_str(), format, &options);
  av_dict_free(&options);
  Input input(context);
  if (error >= 0) error = avformat_find_stream_info(context, nullptr);
  if (error < 0) input.reset();
  return {std::move(input), error};
}

// A phone stores its frames as the sensor gives them, with a matrix that says how to show them.
cv::Mat upright(const cv::Mat& stored, const AVCodecParameters& stream) {
  const AVPacketSideData* side =
      av_packet_side_data_get(stream.coded_side_data, stream.nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  if (side == nullptr || side->size < 9 * sizeof(int32_t)) return stored.clone();
  // A pixel at (x, y) is shown at (a·x + c·y, b·x + d·y).
  const auto* matrix = reinterpret_cast<const int32_t*>(side->data);
  const auto [a, b, c, d] =
      std::array<double, 4>{1. * matrix[0], 1. * matrix[1], 1. * matrix[3], 1. * matrix[4]};
  const bool sideways = std::abs(b) > std::abs(a);
  cv::Mat picture = sideways ? cv::Mat(stored.t()) : stored.clone();
  if ((sideways ? c : a) < 0) cv::flip(picture, picture, 1);
  if ((sideways ? b : d) < 0) cv::flip(picture, picture, 0);
  return picture;
}

class Reader : public FrameSource {
 public:
  Reader(Input input, std::string name) : input_(std::move(input)), name_(std::move(name)) {
    const int index = av_find_best_stream(input_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
    if (index < 0 || (input_->streams[index]->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0)
      reject("{} holds no video", name_);
    stream_ = input_->streams[index];
    open_decoder();
  }

  std::optional<double> advance() override {
    while (true) {
      const int status = avcodec_receive_frame(decoder_.get(), frame_.get());
      if (status >= 0) return take_frame();
      if (status == AVERROR_EOF || drained_) return std::nullopt;
      if (status != AVERROR(EAGAIN)) note_damage();
      feed_decoder();
    }
  }

  cv::Mat picture() override {
    const cv::Size size = shown_size();
    if (!rgb_ || pixels_of(*rgb_).size() != size) rgb_ = rgb_frame(size);
    // Only the matrix and range are converted: a display would map primaries and transfer.
    frame_->color_primaries = AVCOL_PRI_UNSPECIFIED;
    frame_->color_trc = AVCOL_TRC_UNSPECIFIED;
    frame_->flags &= ~AV_FRAME_FLAG_INTERLACED;
    const int error = sws_scale_frame(scaler_.get(), rgb_.get(), frame_.get());
    if (error < 0) reject("cannot convert the frames of {}: {}", name_, describe(error));
    return upright(pixels_of(*rgb_), *stream_->codecpar);
  }

  double end() const override { return frames_ == 0 ? 0 : time_ + step_; }

  std::string fault() const override {
    if (frames_ == 0) return fmt::format("{} is cut off or damaged: it has no whole frame", name_);
    if (read_error_ != AVERROR_EOF)
      return fmt::format("{} broke off after {:.1f} s: {}", name_, end(), describe(read_error_));
    if (stated_seconds() > last_packet_end_ + std::max(duration_tolerance, 2 * step_))
      return fmt::format("{} is cut off: it ends after {:.1f} s of {:.1f} s", name_, end(), stated_seconds());
    if (damaged_at_) return fmt::format("{} is cut off or damaged at {:.1f} s", name_, *damaged_at_);
    return "";
  }

 private:
  void open_decoder() {
    const AVCodecParameters& coded = *stream_->codecpar;
    if (int64_t{coded.width} * coded.height > most_pixels)
      reject("{} has frames of {}×{}; the limit is 8192×8192", name_, coded.width, coded.height);
    const AVCodec* codec = avcodec_find_decoder(coded.codec_id);
    decoder_.reset(avcodec_alloc_context3(codec));
    avcodec_parameters_to_context(decoder_.get(), &coded);
    decoder_->pkt_timebase = stream_->time_base;
    decoder_->max_pixels = most_pixels;
    decoder_->thread_count = std::min(thread_count(), 4);  // each thread delays a camera by a frame
    if (codec == nullptr || avcodec_open2(decoder_.get(), codec, nullptr) < 0)
      reject("cannot decode the {} video in {}", avcodec_get_name(coded.codec_id), name_);
    scaler_->flags = SWS_AREA;
  }

  void feed_decoder() {
    av_packet_unref(packet_.get());
    read_error_ = av_read_frame(input_.get(), packet_.get());
    if (read_error_ < 0) {
      drained_ = avcodec_send_packet(decoder_.get(), nullptr) == AVERROR_EOF;
      return;
    }
    // The header's duration covers every stream, and sound may outlast the pictures.
    const AVStream& owner = *input_->streams[packet_->stream_index];
    const int64_t stamp = std::max(packet_->pts, packet_->dts);
    last_packet_end_ = std::max(last_packet_end_, (1. * stamp + packet_->duration) * av_q2d(owner.time_base));
    if (&owner != stream_) return;
    const bool corrupt = (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0;
    if (avcodec_send_packet(decoder_.get(), packet_.get()) < 0 || corrupt) note_damage();
  }

  // A recording of a stream may well begin between key frames, and a camera drops some.
  void note_damage() {
    const bool live = (input_->iformat->flags & AVFMT_NOFILE) != 0;
    if (frames_ > 0 && !damaged_at_ && !live) damaged_at_ = time_;
  }

  double take_frame() {
    if (frame_->decode_error_flags != 0) note_damage();
    const double unit = av_q2d(stream_->time_base);
    const int64_t stamp = frame_->best_effort_timestamp;
    const double elapsed = (1. * stamp - 1. * last_stamp_) * unit;
    const bool follows = last_stamp_ != AV_NOPTS_VALUE && elapsed > 0 && elapsed < longest_step;
    if (frames_++ > 0) time_ += follows ? elapsed : step_;
    last_stamp_ = stamp;
    if (follows) step_ = elapsed;
    if (frame_->duration > 0) step_ = std::min(frame_->duration * unit, longest_step);
    return time_;
  }

  double stated_seconds() const {
    // FFmpeg shortens an AVI's duration to suit the size of the file.
    if (std::string_view(input_->iformat->name) == "avi")
      return stream_->nb_frames * av_q2d(stream_->time_base);
    const bool stated = input_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
    return stated ? 1. * input_->duration / AV_TIME_BASE : 0;
  }

  // With square pixels, and before any turning.
  cv::Size shown_size() const {
    const AVRational pixel = av_guess_sample_aspect_ratio(input_.get(), stream_, frame_.get());
    const double width = frame_->width * (pixel.num > 0 ? av_q2d(pixel) : 1);
    const double scale = std::min(1.0, longest_frame_side / std::max<double>(width, frame_->height));
    return {std::max(1, cvRound(width * scale)), std::max(1, cvRound(frame_->height * scale))};
  }

  Input input_;
  std::string name_;
  AVStream* stream_;
  Codec decoder_;
  Packet packet_{av_packet_alloc()};
  Frame frame_{av_frame_alloc()};
  Frame rgb_;
  Scaler scaler_{sws_alloc_context()};

  int64_t frames_ = 0;
  int64_t last_stamp_ = AV_NOPTS_VALUE;
  double time_ = 0;
  double step_ = 1. / 25;
  double last_packet_end_ = 0;
  int read_error_ = AVERROR_EOF;
  bool drained_ = false;
  std::optional<double> damaged_at_;
};

}  // namespace

std::unique_ptr<FrameSource> open_video(const fs::path& file) {
  auto [input, error] = open_input(local_url(file), nullptr,
                                   fmt::format("protocol_whitelist=file:format_whitelist={}", containers));
  if (!input) {
    reject("{} is cut off, or is not a video such as MP4, MOV, MKV, WebM or AVI ({})", file.string(),
           describe(error));
  }
  return std::make_unique<Reader>(std::move(input), file.string());
}

std::unique_ptr<FrameSource> open_camera(const fs::path& device) {
  avdevice_register_all();
  // The driver takes the nearest size that the camera has.
  auto [input, error] = open_input(device.string(), av_find_input_format("v4l2"), "video_size=640x480");
  if (!input) reject("cannot open the camera {}: {}", device.string(), describe(error));
  return std::make_unique<Reader>(std::move(input), "the camera " + device.string());
}

}  // namespace arsl::media
