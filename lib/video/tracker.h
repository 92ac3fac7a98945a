// Keeps hold of the hand from frame to frame, and off any face.
#pragma once

#include <functional>

#include "video/scenery.h"
#include "video/skin.h"

namespace arsl {

// Times must rise from call to call, here and below.
class FaceGuard {
 public:
  // Gives the best hand that is not one of the faces.
  using Find = std::function<std::optional<Hand>(const std::vector<Box>& faces)>;

  std::optional<Hand> search(const cv::Mat& frame, double time, const Find& find);
  const std::vector<Box>& faces() const { return faces_; }

 private:
  std::vector<Box> faces_;
  double seen_at_ = 0;
  double sought_at_ = 0;
  Box vetted_;  // the last hand that was found
};

class SkinTracker {
 public:
  std::optional<Hand> track(const cv::Mat& frame, double time);

 private:
  FaceGuard guard_;
  Scenery scenery_;
  std::optional<Box> last_;
  double time_ = 0;
  double searched_at_ = -1;
};

}  // namespace arsl
