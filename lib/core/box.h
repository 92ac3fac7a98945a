// A box around something in a picture.
#pragma once

#include <algorithm>

namespace arsl {

// In shares of the upright picture's width and height, unless a function says pixels.
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  float width() const { return right - left; }
  float height() const { return bottom - top; }
  float area() const { return std::max(width(), 0.F) * std::max(height(), 0.F); }
  bool operator==(const Box&) const = default;
};

// Has no area if the two do not meet.
inline Box intersection(const Box& a, const Box& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

inline float iou(const Box& a, const Box& b) {
  const float shared = intersection(a, b).area();
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

// A true box, or a detection.
struct LabelledBox {
  Box box;
  int label = 0;
  float confidence = 1;

  bool operator==(const LabelledBox&) const = default;
};

}  // namespace arsl
