// What the intervals of this folder share.
#pragma once

#include <span>
#include <utility>
#include <vector>

namespace arsl {

constexpr size_t resamples = 2000;

// One more than the highest number.
size_t group_limit(std::span<const int> groups);

// The middle 95% of the resampled values.
std::pair<double, double> percentile_interval(std::vector<double> values);

std::pair<double, double> wilson_interval(double accuracy, double pictures);

}  // namespace arsl
