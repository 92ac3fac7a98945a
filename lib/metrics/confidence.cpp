#include "metrics/confidence.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace arsl {
namespace {

constexpr int bin_count = 10;
constexpr size_t most_coverage_steps = 100;

struct Bin {
  double pictures = 0;
  double right = 0;
  double confidence = 0;
};

}  // namespace

std::vector<float> probabilities_of(const Tensor& probabilities, std::span<const int> classes) {
  std::vector<float> chosen(classes.size());
  for (size_t i = 0; i < classes.size(); ++i) chosen[i] = probabilities.row(i)[classes[i]];
  return chosen;
}

double log_loss(std::span<const float> probabilities) {
  double mean = 0;
  for (const double probability : probabilities) {
    mean -= std::log(std::max<double>(probability, std::numeric_limits<float>::min())) / probabilities.size();
  }
  return mean;
}

Reliability reliability(const Hits& hits, std::span<const float> confidences) {
  std::array<Bin, bin_count> bins{};
  for (size_t i = 0; i < hits.size(); ++i) {
    const double confidence = confidences[i];
    Bin& bin =
        bins.at(static_cast<size_t>(std::clamp<double>(std::ceil(confidence * bin_count), 1, bin_count)) - 1);
    bin.pictures += 1;
    bin.right += hits[i] ? 1 : 0;
    bin.confidence += confidence;
  }
  Reliability result;
  for (const Bin& bin : bins) {
    if (bin.pictures == 0) continue;
    result.bins.push_back({bin.confidence / bin.pictures, bin.right / bin.pictures});
    result.error += std::abs(bin.right - bin.confidence) / hits.size();
  }
  return result;
}

std::vector<Point> accuracy_by_coverage(const Hits& hits, std::span<const float> confidences) {
  const size_t count = hits.size();
  std::vector<std::pair<float, bool>> answers(count);
  for (size_t i = 0; i < count; ++i) answers[i] = {confidences[i], hits[i]};
  std::ranges::sort(answers, std::greater());
  std::vector<Point> points;
  double right = 0;
  for (size_t answered = 1, plotted = 0; answered <= count; ++answered) {
    const auto [confidence, hit] = answers[answered - 1];
    right += hit ? 1 : 0;
    // No threshold parts pictures of equal confidence.
    if (answered < count &&
        (answers[answered].first == confidence || (answered - plotted) * most_coverage_steps < count)) {
      continue;
    }
    points.push_back({static_cast<double>(answered) / count, right / answered});
    plotted = answered;
  }
  return points;
}

}  // namespace arsl
