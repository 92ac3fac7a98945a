#include "imaging/sdd.h"

#include <algorithm>
#include <opencv2/core.hpp>

namespace arsl {
namespace {

constexpr int bins = 256;

Histogram smoothed(Histogram histogram, int bandwidth) {
  const auto occupied = [](double count) { return count > 0; };
  const auto first = std::ranges::find_if(histogram, occupied);
  const auto end = std::find_if(histogram.rbegin(), histogram.rend(), occupied).base();

  // A real signal's packed spectrum is the constant, then a pair of numbers for each frequency.
  cv::Mat signal(1, bins, CV_64F, histogram.data());
  signal /= std::ranges::max(histogram);
  cv::dft(signal, signal);
  std::fill(histogram.begin() + std::min(2 * bandwidth + 1, bins), histogram.end(), 0);
  cv::idft(signal, signal, cv::DFT_SCALE);

  std::fill(histogram.begin(), first, 0);
  std::fill(end, histogram.end(), 0);
  return histogram;
}

// Of the least-squares line through `count` bins. Bins past either end are empty.
double slope(const Histogram& histogram, int first, int count) {
  const double middle = first + (count - 1) / 2.0;
  double sum = 0;
  for (int bin = std::max(first, 0); bin < std::min(first + count, bins); ++bin) {
    sum += (bin - middle) * histogram[bin];
  }
  return sum * 12 / (count * (count * count - 1));
}

// For each threshold, up to a constant factor; 0 where a class is empty.
Histogram between_class_variances(const Histogram& histogram) {
  double count = 0;
  double sum = 0;
  for (int bin = 0; bin < bins; ++bin) {
    count += histogram[bin];
    sum += bin * histogram[bin];
  }
  Histogram variances{};
  double low_count = 0;
  double low_sum = 0;
  for (int bin = 0; bin < bins; ++bin) {
    low_count += histogram[bin];
    low_sum += bin * histogram[bin];
    if (low_count == 0 || low_count == count) continue;
    const double gap = low_sum / low_count - (sum - low_sum) / (count - low_count);
    variances[bin] = low_count * (count - low_count) * gap * gap;
  }
  return variances;
}

}  // namespace

Histogram histogram_of(const cv::Mat& channel) {
  std::array<int, bins> counts{};
  for (int y = 0; y < channel.rows; ++y) {
    const uint8_t* row = channel.ptr(y);
    for (int x = 0; x < channel.cols; ++x) ++counts[row[x]];
  }
  Histogram histogram;
  std::ranges::copy(counts, histogram.begin());
  return histogram;
}

Histogram slope_differences(const Histogram& histogram, const SddOptions& options) {
  const Histogram smooth = smoothed(histogram, options.bandwidth);
  Histogram differences;
  for (int bin = 0; bin < bins; ++bin) {
    differences[bin] = slope(smooth, bin - options.fit + 1, options.fit) - slope(smooth, bin, options.fit);
  }
  return differences;
}

std::vector<int> sdd_thresholds(const Histogram& histogram, const SddOptions& options) {
  const Histogram s = slope_differences(histogram, options);
  const Histogram variances = between_class_variances(histogram);
  std::vector<int> thresholds;
  for (int bin = 1; bin + 1 < bins; ++bin) {
    const bool valley = s[bin] < 0 && s[bin] < s[bin - 1] && s[bin] <= s[bin + 1];
    if (valley && variances[bin] > 0) thresholds.push_back(bin);
  }
  std::ranges::stable_sort(thresholds, std::greater<>(), [&](int bin) { return variances[bin]; });
  return thresholds;
}

}  // namespace arsl
