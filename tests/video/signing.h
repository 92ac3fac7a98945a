// Drawn hands in frames, and videos of them made by FFmpeg's own program.
#pragma once

#include <fmt/ranges.h>

#include <opencv2/imgproc.hpp>

#include "core/box.h"
#include "imaging/decode.h"
#include "imaging/drawn_hands.h"
#include "support/support.h"

namespace arsl {

inline cv::Mat painted_wall(const cv::Scalar& colour = {90, 120, 150}) {
  return {cv::Size(320, 240), CV_8UC3, colour};
}

// Gives the hand's box.
inline Box paste(const DrawnHand& hand, cv::Mat& frame, cv::Point corner) {
  hand.picture.copyTo(frame(cv::Rect(corner, hand.picture.size())), hand.mask);
  const cv::Rect2f box = hand.box + corner;
  return {box.x / frame.cols, box.y / frame.rows, box.br().x / frame.cols, box.br().y / frame.rows};
}

// As 1.png, 2.png and so on.
inline void write_frames(const fs::path& folder, const std::vector<cv::Mat>& frames) {
  for (size_t i = 0; i < frames.size(); ++i)
    write_file(folder / fmt::format("{}.png", i + 1), encode_png(frames[i]));
}

inline void ffmpeg(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"ffmpeg", "-v", "error", "-y"});
  const Outcome outcome = run_program(arguments);
  if (outcome.status != 0) fail("{} failed: {}", fmt::join(arguments, " "), outcome.err);
}

}  // namespace arsl
