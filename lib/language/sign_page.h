// A storyboard as a page.
#pragma once

#include "language/storyboard.h"

namespace arsl {

// One HTML file that opens offline and holds each picture once.
std::string render_sign_page(const Storyboard& board);

}  // namespace arsl
