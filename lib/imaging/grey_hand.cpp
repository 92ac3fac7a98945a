#include "imaging/grey_hand.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace arsl {
namespace {

using Grey = cv::Mat_<uint8_t>;
using Terms = cv::Vec<double, 6>;

// The terms of a quadratic surface at a pixel.
Terms terms_at(int x, int y, cv::Size size) {
  const double u = 2.0 * x / size.width - 1;
  const double v = 2.0 * y / size.height - 1;
  return {1, u, v, u * u, v * v, u * v};
}

struct WallSample {
  Terms terms;
  double level;
  bool on_frame;
};

std::vector<WallSample> sample_grid(const Grey& grey) {
  constexpr int last = 11;
  std::vector<WallSample> samples;
  for (int row = 0; row <= last; ++row) {
    for (int column = 0; column <= last; ++column) {
      const int x = column * (grey.cols - 1) / last;
      const int y = row * (grey.rows - 1) / last;
      samples.push_back(
          {terms_at(x, y, grey.size()), 1.0 * grey(y, x), row % last == 0 || column % last == 0});
    }
  }
  return samples;
}

// The wall owns the frame, so the fit starts from the frame's median and takes in ever closer samples.
Terms fit_wall(const Grey& grey) {
  const std::vector<WallSample> samples = sample_grid(grey);
  std::vector<double> frame;
  for (const WallSample& sample : samples) {
    if (sample.on_frame) frame.push_back(sample.level);
  }
  std::ranges::sort(frame);
  Terms wall(frame[frame.size() / 2]);
  for (const double tolerance : {22, 16, 12, 9, 8}) {
    auto normal = cv::Matx66d::diag({1e-3, 0.1, 0.1, 0.3, 0.3, 0.3});  // a little stiffness
    Terms moments;
    for (const WallSample& sample : samples) {
      if (std::abs(sample.level - wall.dot(sample.terms)) > tolerance) continue;
      const Terms weighted = sample.terms * (sample.on_frame ? 8 : 1);
      normal += weighted * sample.terms.t();
      moments += weighted * sample.level;
    }
    wall = normal.solve(moments, cv::DECOMP_CHOLESKY);
  }
  return wall;
}

// How far each pixel is from the wall, towards the side that the hand is on.
Grey contrast_with_wall(const Grey& grey) {
  const Terms wall = fit_wall(grey);
  cv::Mat_<float> difference(grey.size());
  for (int y = 0; y < grey.rows; ++y) {
    for (int x = 0; x < grey.cols; ++x) difference(y, x) = grey(y, x) - wall.dot(terms_at(x, y, grey.size()));
  }
  const cv::Rect middle(grey.cols / 6, grey.rows / 6, grey.cols * 2 / 3, grey.rows * 2 / 3);
  Grey contrast;
  difference.convertTo(contrast, CV_8U, cv::sum(difference(middle))[0] < 0 ? -1 : 1);
  return contrast;
}

// Pixels that are neither sure go to the side that reaches them without crossing an edge.
cv::Mat grow_to_edges(const Grey& grey, const cv::Mat& sure_hand, const cv::Mat& sure_wall) {
  cv::Mat markers = cv::Mat::zeros(grey.size(), CV_32S);
  markers.setTo(1, sure_wall).setTo(2, sure_hand);
  cv::Mat picture;
  cv::cvtColor(grey, picture, cv::COLOR_GRAY2RGB);
  // The watershed gives up the outermost pixels.
  cv::copyMakeBorder(picture, picture, 1, 1, 1, 1, cv::BORDER_REPLICATE);
  cv::copyMakeBorder(markers, markers, 1, 1, 1, 1, cv::BORDER_REPLICATE);
  cv::watershed(picture, markers);
  const cv::Mat basins = markers(cv::Rect({1, 1}, grey.size()));
  return basins != 1;
}

}  // namespace

cv::Mat find_grey_hand(const Grey& grey, const SddOptions& options) {
  const Grey contrast = contrast_with_wall(grey);
  const std::vector<int> thresholds = sdd_thresholds(histogram_of(contrast), options);
  if (thresholds.empty()) return {};
  const double depth = cv::mean(contrast, contrast > thresholds[0])[0];
  if (depth < 15) return {};  // noise on a bare wall
  // A highlight on the hand may be as light as the wall, but it is neither wide nor flat.
  cv::Mat roughness;
  cv::morphologyEx(grey, roughness, cv::MORPH_GRADIENT, cv::Mat());
  cv::Mat sure_wall = (contrast < std::min(0.3 * depth, 18.0)) & (roughness < std::max(0.1 * depth, 9.0));
  cv::erode(sure_wall, sure_wall, cv::getStructuringElement(cv::MORPH_CROSS, {3, 3}));
  // A dark sleeve draws the threshold past the hand, hence the cap.
  return grow_to_edges(grey, contrast > std::min(0.6 * depth, 45.0), sure_wall);
}

}  // namespace arsl
