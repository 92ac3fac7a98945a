// A storyboard as a strip or an animation. Past most_drawn_signs, each is an InputError.
#pragma once

#include "language/storyboard.h"

namespace arsl {

constexpr size_t most_drawn_signs = 500;

// Rows of at most `columns` signs, from right to left. A word is divided only if it is longer than a row.
cv::Mat draw_strip(const Storyboard& board, int columns);

// A looping GIF with a frame for each sign. The last sign of each word is held half as long again.
std::string encode_animation(const Storyboard& board, double seconds_per_sign);

}  // namespace arsl
