#include "imaging/hand_mask.h"

#include <opencv2/imgproc.hpp>

namespace arsl {

cv::Mat find_hand(const cv::Mat& picture, const SddOptions& intensity, const SddOptions& chroma) {
  const bool grey = picture.channels() == 1;
  cv::Mat channel;
  if (grey) {
    channel = picture;
  } else {
    cv::cvtColor(picture, channel, cv::COLOR_RGB2YCrCb);
    cv::extractChannel(channel.clone(), channel, 1);
  }
  const std::vector<int> thresholds = sdd_thresholds(histogram_of(channel), grey ? intensity : chroma);
  if (thresholds.empty()) return {};
  const cv::Mat above = channel > thresholds[0];
  return cv::mean(above.row(0))[0] > 127 ? ~above : above;
}

}  // namespace arsl
