// The dropout mask, drawn here so that every engine trains on the same one.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "core/random.h"

namespace arsl {

// Fills the mask with 0, at the given rate, or else 1 / (1 − rate). Each value takes 16 random bits.
inline void draw_dropout_mask(std::span<float> mask, float rate, Random random) {
  const auto threshold = static_cast<uint16_t>(rate * 65536);
  const float kept = 1 / (1 - rate);
  // In whole blocks, so that the comparison is done in vectors and without branches.
  constexpr size_t block = 32;
  for (size_t first = 0; first < mask.size(); first += block) {
    std::array<uint64_t, block / 4> words{};
    for (uint64_t& word : words) word = random.bits();
    const auto draws = std::bit_cast<std::array<uint16_t, block>>(words);
    std::array<float, block> values{};
    for (size_t i = 0; i < block; ++i) values[i] = draws[i] >= threshold ? kept : 0;
    std::copy_n(values.begin(), std::min(block, mask.size() - first), &mask[first]);
  }
}

}  // namespace arsl
