// A live window. OpenCV is built without one, so the frames are piped to FFmpeg's player.
#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>

#include "core/progress.h"

namespace reproc {
class process;  // NOLINT(readability-identifier-naming)
}

namespace arsl {

class LiveWindow {
 public:
  // An InputError where there is no display.
  LiveWindow();
  ~LiveWindow();
  LiveWindow(const LiveWindow&) = delete;
  LiveWindow& operator=(const LiveWindow&) = delete;

  // Waits until `time` seconds after the first frame, so that a file plays at its own pace. False once the
  // window has been closed.
  bool show(const cv::Mat& picture, double time);

 private:
  void open(cv::Size size);

  std::unique_ptr<reproc::process> player_;
  cv::Size size_;
  Stopwatch clock_;
};

}  // namespace arsl
