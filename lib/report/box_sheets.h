// Boxes drawn on their pictures.
#pragma once

#include "core/box.h"
#include "report/thumbnails.h"

namespace arsl {

struct DrawnBox {
  enum class Style { truth, right, wrong };

  Box box;
  std::string caption;
  Style style = Style::truth;
};

// A large thumbnail of an upright picture with these sides, or nothing if it can no longer be read. A true
// box's caption is at its bottom and a detection's at its top.
std::optional<Html> show_boxes(const fs::path& file, int width, int height,
                               const std::vector<DrawnBox>& boxes, Thumbnails& thumbnails);

}  // namespace arsl
