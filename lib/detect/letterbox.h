// Where a picture lies once it is fitted in the middle of a square.
#pragma once

#include "core/box.h"

namespace arsl {

// Its place in shares of the square, on whole pixels. The arguments are in pixels.
Box letterbox(int width, int height, int side);

// A box in shares of a picture, as shares of the frame in which the picture has this place.
Box into_frame(const Box& box, const Box& place);

// The reverse, clipped to the picture.
Box out_of_frame(const Box& box, const Box& place);

}  // namespace arsl
