#include "detect/letterbox.h"

#include <cmath>
#include <utility>

namespace arsl {

// Rounds as imaging's fit_in_square does; a test holds the two together.
Box letterbox(int width, int height, int side) {
  const double scale = 1.0 * side / std::max(width, height);
  const auto share = [&](long pixels) { return static_cast<float>(pixels) / static_cast<float>(side); };
  const auto ends = [&](int length) {
    const long fitted = std::max(1L, std::lrint(length * scale));
    const long margin = (side - fitted) / 2;
    return std::pair(share(margin), share(margin + fitted));
  };
  const auto [left, right] = ends(width);
  const auto [top, bottom] = ends(height);
  return {left, top, right, bottom};
}

Box into_frame(const Box& box, const Box& place) {
  const auto x = [&](float share) { return place.left + share * place.width(); };
  const auto y = [&](float share) { return place.top + share * place.height(); };
  return {x(box.left), y(box.top), x(box.right), y(box.bottom)};
}

Box out_of_frame(const Box& box, const Box& place) {
  const auto x = [&](float share) { return std::clamp((share - place.left) / place.width(), 0.F, 1.F); };
  const auto y = [&](float share) { return std::clamp((share - place.top) / place.height(), 0.F, 1.F); };
  return {x(box.left), y(box.top), x(box.right), y(box.bottom)};
}

}  // namespace arsl
