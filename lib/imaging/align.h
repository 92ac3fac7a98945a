// Where the hand lies, as a square that may be turned.
#pragma once

#include <opencv2/core/mat.hpp>

namespace arsl {

// A square in a picture. Lengths are in units of the picture's longer side, from its top left corner.
struct Framing {
  cv::Vec2d centre;
  cv::Vec2d down;  // a unit vector towards the bottom of the square
  double side = 1;
};

// `rotate` stands the mask's principal axis upright, arm down. `crop` closes in on the mask; without it the
// square keeps the picture's scale and moves only as far as it must to hold the whole hand.
Framing frame_hand(const cv::Mat& mask, bool rotate, bool crop);

// The framed square at `size` pixels a side, black where it leaves the picture.
cv::Mat cut_out(const cv::Mat& picture, const Framing& framing, int size);

}  // namespace arsl
