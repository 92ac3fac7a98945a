// What a fixed camera always sees. Furniture may have the colour of skin, but it does not come and go.
#pragma once

#include <opencv2/core/mat.hpp>

namespace arsl {

class Scenery {
 public:
  // 255 where the frame differs from the scenery. Empty if that tells nothing: at first, after a cut, or
  // while the camera moves.
  cv::Mat changes(const cv::Mat& frame) const;

  // Takes in the frame, `seconds` after the last, but for the part that a hand covers.
  void learn(const cv::Mat& frame, const cv::Mat& changes, cv::Rect hand, double seconds);

 private:
  cv::Mat picture_;
  cv::Mat changed_for_;  // each pixel's tenths of a second
};

}  // namespace arsl
