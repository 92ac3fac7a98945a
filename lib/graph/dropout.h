// The dropout mask, drawn here so that every engine trains on the same one.
#pragma once

#include <span>

#include "core/random.h"

namespace arsl {

// Fills the mask with 0, at the given rate, or else 1 / (1 − rate). Each value takes 16 random bits.
inline void draw_dropout_mask(std::span<float> mask, float rate, Random random) {
  const auto threshold = static_cast<uint64_t>(rate * 65536);
  const float kept = 1 / (1 - rate);
  uint64_t bits = 0;
  for (size_t i = 0; i < mask.size(); ++i, bits >>= 16) {
    if (i % 4 == 0) bits = random.bits();
    mask[i] = kept * static_cast<float>((bits & 0xffff) >= threshold);
  }
}

}  // namespace arsl
