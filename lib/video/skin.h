// Finds a hand in a frame by the colour of skin.
#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

#include "core/box.h"

namespace arsl {

struct Hand {
  Box box;          // without the forearm, and with a little room, as datasets draw it
  cv::Mat mask;     // 255 on the hand and arm, in the scene's frame; a detector gives none
  float merit = 0;  // the finder's own measure; more is surer
};

// Whether the box is mostly a face, or holds most of one.
bool is_on_face(const Box& box, const std::vector<Box>& faces);

// The longer side of a scene's frame, at most.
constexpr int scene_side = 320;

// Anything that covers less of the frame is too small to read.
constexpr double least_hand_share = 0.005;

struct SkinScene {
  cv::Mat frame;
  cv::Mat changes;  // as Scenery gives them
  std::vector<Box> faces;
};

// Searches the whole frame but for the faces. A frame with no colour has no skin, and there the hand is what
// stands out from the wall.
std::optional<Hand> find_skin_hand(const SkinScene& scene);

// Searches only around where a hand just was, for a fraction of the work.
std::optional<Hand> follow_skin_hand(const SkinScene& scene, const Box& last);

}  // namespace arsl
