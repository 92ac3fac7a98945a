#include "model/temperature.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "learn/objective.h"

namespace arsl {
namespace {

constexpr int most_steps = 50;
constexpr double tolerance = 1e-4;
// A class this far behind has no weight, and its exponential would be slow to underflow.
constexpr float negligible_exponent = -30;

// How far each logit is below the largest of its row.
Tensor gaps_of(Tensor logits) {
  for (size_t i = 0; i < logits.rows(); ++i) {
    const std::span<float> row = logits.row(i);
    const float largest = std::ranges::max(row);
    for (float& value : row) value = largest - value;
  }
  return logits;
}

// Summed over the pictures, the gap that the softened labels expect.
double labelled_gap(const Tensor& gaps, std::span<const int> labels) {
  const double doubt = 1.0 / static_cast<double>(labels.size() + 2);
  double total = 0;
  for (size_t i = 0; i < labels.size(); ++i) {
    const std::span<const float> row = gaps.row(i);
    const double own = row[labels[i]];
    const double others = (std::accumulate(row.begin(), row.end(), 0.0) - own) / (row.size() - 1);
    total += (1 - doubt) * own + doubt * others;
  }
  return total;
}

struct Moments {
  double mean = 0;
  double variance = 0;
};

// Summed over the pictures, the gap that the softmax expects at this inverse temperature.
Moments predicted_gap(const Tensor& gaps, double sharpness) {
  Moments total;
  for (size_t i = 0; i < gaps.rows(); ++i) {
    double mass = 0;
    double first = 0;
    double second = 0;
    for (const float gap : gaps.row(i)) {
      const auto exponent = static_cast<float>(-sharpness * gap);
      if (exponent < negligible_exponent) continue;
      const double weight = std::exp(exponent);
      mass += weight;
      first += weight * gap;
      second += weight * gap * gap;
    }
    total.mean += first / mass;
    total.variance += second / mass - (first / mass) * (first / mass);
  }
  return total;
}

}  // namespace

// The cross-entropy is convex in 1 / temperature, and least where the two gaps are equal. The predicted one
// falls about exponentially, so Newton's method works on its logarithm, and bisects if it leaves the bracket.
double fit_temperature(const Tensor& logits, std::span<const int> labels) {
  const Tensor gaps = gaps_of(logits);
  const double wanted = labelled_gap(gaps, labels);
  if (wanted == 0) return 1;  // every class is as likely as every other, at any temperature
  double low = 1 / highest_temperature;
  double high = 1 / lowest_temperature;
  double sharpness = 1;
  for (int step = 0; step < most_steps; ++step) {
    const auto [mean, variance] = predicted_gap(gaps, sharpness);
    (mean > wanted ? low : high) = sharpness;
    const double newton = sharpness + std::log(mean / wanted) * mean / variance;
    const double before =
        std::exchange(sharpness, newton >= low && newton <= high ? newton : std::sqrt(low * high));
    if (std::abs(sharpness - before) < tolerance * before) break;
  }
  return 1 / sharpness;
}

Tensor probabilities_at(Tensor logits, double temperature) {
  for (float& value : logits.values) value /= static_cast<float>(temperature);
  return softmax(std::move(logits));
}

Tensor logits_of(Tensor probabilities) {
  for (float& value : probabilities.values)
    value = std::log(std::max(value, std::numeric_limits<float>::min()));
  return probabilities;
}

}  // namespace arsl
