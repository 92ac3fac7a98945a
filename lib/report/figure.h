// A drawing, for the page and as a file of its own.
#pragma once

#include "report/html.h"

namespace arsl {

// Empty if there was nothing to draw.
struct Figure {
  std::string title;
  Html html;
  std::string svg;  // stands alone, with its legend and style
};

}  // namespace arsl
