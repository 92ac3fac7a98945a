// Keeps hold of the hand from frame to frame, and off any face.
#pragma once

#include <functional>

#include "video/skin.h"

namespace arsl {

class HandTracker {
 public:
  // Gives the best hand that is not one of the faces.
  using Find = std::function<std::optional<Hand>(const cv::Mat& frame, const std::vector<Box>& faces)>;

  // By the colour of skin.
  HandTracker() : find_(find_skin_hand), follows_(true) {}
  explicit HandTracker(Find find) : find_(std::move(find)) {}

  // Times must rise.
  std::optional<Hand> track(const cv::Mat& frame, double time);

 private:
  std::optional<Hand> search(const cv::Mat& frame, double time);

  Find find_;
  bool follows_ = false;
  std::optional<Box> last_;
  double searched_at_ = 0;
  std::vector<Box> faces_;
  double faces_seen_at_ = 0;
  double faces_sought_at_ = 0;
};

}  // namespace arsl
