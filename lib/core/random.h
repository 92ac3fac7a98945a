// Seeded randomness that is the same on every machine, which the standard distributions are not.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "core/hash.h"

namespace arsl {

// SplitMix64. Derive one for each purpose, epoch and sample, so that no result depends on the order of work.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // An independent generator; this one does not advance.
  Random derive(uint64_t index) const { return Random(Random(Random(state_).bits() ^ index).bits()); }
  Random derive(std::string_view purpose) const { return derive(hash64(purpose)); }

  uint64_t bits() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  // In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  size_t below(size_t limit) { return bits() % limit; }
  bool chance(double probability) { return uniform() < probability; }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <typename Range>
  void shuffle(Range& values) {
    for (size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[below(i)]);
  }

  std::vector<size_t> permutation(size_t count) {
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    shuffle(order);
    return order;
  }

 private:
  uint64_t state_;
};

}  // namespace arsl
