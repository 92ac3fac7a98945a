// Whether a piece of a frame is a hand, or a board, a flower or a patch of floor.
#pragma once

#include <opencv2/core/mat.hpp>

namespace arsl {

// Roughly the log odds. `piece` is one filled region of the RGB frame. A grey frame is not held to the colour
// of skin.
float hand_likeness(const cv::Mat& frame, const cv::Mat& piece, bool grey);

}  // namespace arsl
