// The layout that the head's kernels work on: a matrix cut into panels of 64 columns.
// A panel's rows are adjacent, so a pass over a panel streams, and joining matrices side by side copies
// nothing.
#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <span>
#include <vector>

namespace arsl {

constexpr size_t panel_width = 64;

// The kernels take rows in groups of three or four, and may touch rows up to this multiple.
constexpr size_t row_multiple = 12;

struct Panel {
  float* values;  // row after row, each panel_width long
  size_t width;   // the columns in use; the rest stay zero

  float* row(size_t index) const { return values + index * panel_width; }
};

using Panels = std::vector<Panel>;

// The widths of the panels that hold this many columns.
inline std::vector<size_t> panel_widths(size_t columns) {
  std::vector<size_t> widths;
  for (size_t first = 0; first < columns; first += panel_width)
    widths.push_back(std::min(panel_width, columns - first));
  return widths;
}

// Zeroed memory for matrices.
class PanelStore {
 public:
  Panels make(size_t rows, const std::vector<size_t>& widths) {
    // An odd number of row groups keeps one row of successive panels out of one cache set.
    const size_t stride = ((rows + row_multiple - 1) / row_multiple | 1) * row_multiple * panel_width;
    float* start = blocks_.emplace_back(stride * widths.size()).data();
    Panels panels;
    for (const size_t width : widths) panels.push_back({start + panels.size() * stride, width});
    return panels;
  }

 private:
  std::vector<hwy::AlignedVector<float>> blocks_;
};

// Between panels and a row-major matrix.
inline void pack(std::span<const float> matrix, size_t rows, const Panels& panels) {
  const float* from = matrix.data();
  for (size_t row = 0; row < rows; ++row) {
    for (const Panel& panel : panels) {
      std::copy_n(from, panel.width, panel.row(row));
      from += panel.width;
    }
  }
}

inline void unpack(const Panels& panels, size_t rows, std::span<float> matrix) {
  float* to = matrix.data();
  for (size_t row = 0; row < rows; ++row) {
    for (const Panel& panel : panels) to = std::copy_n(panel.row(row), panel.width, to);
  }
}

}  // namespace arsl
