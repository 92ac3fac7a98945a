// Seeded drawings of jointed hands, which stand in for a dataset in the quickstart and the tests.
#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "core/random.h"

namespace arsl {

struct DrawnHand {
  cv::Mat picture;
  cv::Mat mask;  // 255 on the hand and arm
  cv::Rect box;  // around the hand
};

// The names of the poses.
std::vector<std::string> hand_poses();

DrawnHand draw_hand(int pose, int size, Random random);

}  // namespace arsl
