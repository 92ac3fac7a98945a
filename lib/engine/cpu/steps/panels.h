// How a product's weights lie in memory: panels of columns, each stored row by row, so that the kernel reads
// straight through them.
#pragma once

#include <algorithm>
#include <cstring>

#include "engine/cpu/steps/step.h"

namespace arsl::cpu {

struct Panels {
  int depth;  // words in a column
  int columns;
  int padded_columns;
  int width;

  // A deep panel is kept narrow so that it stays in the L2 cache.
  Panels(const Kernels& kernels, int words, int count)
      : depth(words),
        columns(count),
        padded_columns(round_up(count, kernels.lanes)),
        width(std::clamp((72 << 10) / words / kernels.lanes * kernels.lanes, 2 * kernels.lanes,
                         kernels.panel_width)) {}

  size_t size() const { return offset(padded_columns); }
  // Of the panel that starts at this column.
  size_t offset(int column) const { return static_cast<size_t>(column) * depth; }
  int width_at(int column) const { return std::min(width, padded_columns - column); }

  // Whole panels.
  Range columns_of(Share share) const {
    const Range panels = share.of({0, divide_up(columns, width)});
    return clip({panels.first * width, panels.end * width}, columns);
  }

  void put(int column, const void* words, float* panels) const {
    const int first = column - column % width;
    const ptrdiff_t stride = width_at(first);
    float* to = panels + offset(first) + (column - first);
    for (ptrdiff_t k = 0, end = depth; k < end; ++k) {
      std::memcpy(to + k * stride, static_cast<const std::byte*>(words) + k * sizeof(float), sizeof(float));
    }
  }
};

// One output channel's weights times its batch norm, as [tap][input channel]. `filter` may have room for more
// channels than the layer has; those are left alone.
inline void read_filter(const Layer& layer, int channel, std::span<float> filter) {
  const float* weights = layer.weight->row(channel).data();
  const float scale = layer.after.scale[channel];
  const ptrdiff_t taps = layer.taps();
  const ptrdiff_t inputs = layer.in.channels / layer.node.groups;
  for (ptrdiff_t tap = 0; tap < taps; ++tap) {
    float* to = filter.data() + tap * (std::ssize(filter) / taps);
    for (ptrdiff_t c = 0; c < inputs; ++c) to[c] = weights[c * taps + tap] * scale;
  }
}

}  // namespace arsl::cpu
