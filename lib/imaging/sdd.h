// Thresholds from the slope difference distribution of a histogram (Zhenzhou Wang).
#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace arsl {

using Histogram = std::array<double, 256>;

struct SddOptions {
  int bandwidth;  // W: the highest frequency of the histogram that is kept
  int fit;        // N: the bins in each fitted line
};

// Of one 8-bit channel.
Histogram histogram_of(const cv::Mat& channel);

// At each bin, the slope of the smoothed histogram on its left less the slope on its right.
Histogram slope_differences(const Histogram& histogram, const SddOptions& options);

// The negative local minima of those, by falling between-class variance. Each is the last level of the
// lower class, and leaves pixels on both sides.
std::vector<int> sdd_thresholds(const Histogram& histogram, const SddOptions& options);

}  // namespace arsl
