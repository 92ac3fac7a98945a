#include "video/scenery.h"

#include <array>
#include <opencv2/imgproc.hpp>

namespace arsl {
namespace {

constexpr int noise_level = 14;
constexpr double most_changed = 0.35;  // share of the frame
constexpr int settling_tenths = 15;    // what stays this long, and is no hand, has joined the scenery

}  // namespace

cv::Mat Scenery::changes(const cv::Mat& frame) const {
  if (picture_.size() != frame.size()) return {};
  cv::Mat difference;
  cv::absdiff(frame, picture_, difference);
  std::array<cv::Mat, 3> channels;
  cv::split(difference, channels.data());
  cv::Mat changed = cv::max(cv::Mat(cv::max(channels[0], channels[1])), channels[2]) > noise_level;
  cv::medianBlur(changed, changed, 3);
  return cv::countNonZero(changed) > most_changed * changed.total() ? cv::Mat() : changed;
}

void Scenery::learn(const cv::Mat& frame, const cv::Mat& changes, cv::Rect hand, double seconds) {
  if (changes.empty()) {
    picture_ = frame.clone();
    changed_for_ = cv::Mat::zeros(frame.size(), CV_8U);
    return;
  }
  changed_for_ = (changed_for_ + std::max(1, cvRound(10 * seconds))) & changes;
  changed_for_(hand & cv::Rect({}, frame.size())) = 0;
  frame.copyTo(picture_, changed_for_ > settling_tenths);
}

}  // namespace arsl
