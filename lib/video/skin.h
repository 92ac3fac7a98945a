// Finds a hand in a frame by the colour of skin.
#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

#include "core/box.h"

namespace arsl {

struct Hand {
  Box box;       // without the forearm
  cv::Mat mask;  // 255 on the hand and arm, in a smaller copy of the frame; a detector gives none
  float likeness = 0;
};

// The box in whole pixels.
cv::Rect pixels_in(const Box& box, cv::Size size);

// Whether the box is mostly a face, or holds most of one.
bool is_on_face(const Box& box, const std::vector<Box>& faces);

// Searches the whole frame but for the faces. A frame with no colour has no skin, and there the hand is what
// stands out from the wall.
std::optional<Hand> find_skin_hand(const cv::Mat& frame, const std::vector<Box>& faces);

// Searches only around where a hand just was, for a fraction of the work.
std::optional<Hand> follow_skin_hand(const cv::Mat& frame, const std::vector<Box>& faces, const Box& last);

}  // namespace arsl
