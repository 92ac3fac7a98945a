// Video codecs, cameras and the face finder. Their libraries take longer to load than arsl takes to start, so
// they are in a module, and this header is all that the rest of arsl sees of it.
#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "core/box.h"
#include "core/files.h"

namespace arsl {

// Frames in order of time, which is in seconds from the first.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  // Moves to the next frame and gives its time; nothing at the end.
  virtual std::optional<double> advance() = 0;
  // That frame, upright, in RGB, and at most `longest_frame_side` pixels long. This costs more than
  // advancing.
  virtual cv::Mat picture() = 0;
  // The time at which that frame gives way to the next.
  virtual double end() const = 0;
  // What was wrong with the source, once it has ended; empty if it was whole.
  virtual std::string fault() const = 0;
};

constexpr int longest_frame_side = 1280;

// H.264 at the size of the first picture.
class VideoWriter {
 public:
  virtual ~VideoWriter() = default;
  virtual void write(const cv::Mat& picture, double time) = 0;
  // The file is whole only after this.
  virtual void finish() = 0;
};

struct MediaFunctions {
  std::unique_ptr<FrameSource> (*open_video)(const fs::path& file);
  std::unique_ptr<FrameSource> (*open_camera)(const fs::path& device);
  // `container` is FFmpeg's name for the format, such as mp4.
  std::unique_ptr<VideoWriter> (*make_writer)(const fs::path& file, const std::string& container);
  // Faces that look at the camera, from brow to chin, in a small RGB picture.
  std::vector<Box> (*find_faces)(const cv::Mat& picture);
};

}  // namespace arsl
