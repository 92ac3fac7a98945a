#include "imaging/outline.h"

#include <array>
#include <opencv2/imgproc.hpp>

namespace arsl {
namespace {

// The colours near one patch: the background's, then the hand's.
using Palettes = std::array<std::vector<cv::Vec3f>, 2>;

cv::Vec3f weighted(const cv::Vec3f& ycrcb) { return {ycrcb[0] * 0.3F, ycrcb[1], ycrcb[2]}; }

// Empty for a patch away from the outline.
std::vector<Palettes> palettes_along_outline(const Patchwork& work, const Region& hand) {
  std::vector<Palettes> palettes(hand.size());
  Region on_outline(hand.size());
  for (const Seam& seam : work.seams) {
    if (hand[seam.first] != hand[seam.second]) on_outline[seam.first] = on_outline[seam.second] = 1;
  }
  const auto offer = [&](size_t from, size_t to) {
    if (on_outline[to]) palettes[to][hand[from]].push_back(weighted(work.patches[from].colour));
  };
  for (size_t patch = 0; patch < hand.size(); ++patch) offer(patch, patch);
  for (const Seam& seam : work.seams) {
    offer(seam.first, seam.second);
    offer(seam.second, seam.first);
  }
  return palettes;
}

float distance_to(const std::vector<cv::Vec3f>& palette, const cv::Vec3f& colour) {
  float nearest = FLT_MAX;
  for (const cv::Vec3f& entry : palette) nearest = std::min(nearest, (entry - colour).dot(entry - colour));
  return std::sqrt(nearest);
}

}  // namespace

cv::Mat trace_outline(const cv::Mat_<cv::Vec3b>& ycrcb, const Patchwork& work, const Region& hand) {
  const std::vector<Palettes> palettes = palettes_along_outline(work, hand);
  cv::Mat_<int> labels;
  cv::resize(work.labels, labels, ycrcb.size(), 0, 0, cv::INTER_NEAREST_EXACT);
  cv::Mat_<uint8_t> votes(ycrcb.size());
  for (int y = 0; y < votes.rows; ++y) {
    for (int x = 0; x < votes.cols; ++x) {
      const Palettes& near = palettes[labels(y, x)];
      votes(y, x) = 255 * hand[labels(y, x)];
      if (near[0].empty()) continue;
      const cv::Vec3f colour = weighted(ycrcb(y, x));
      const float outside = distance_to(near[0], colour);
      const float inside = distance_to(near[1], colour);
      votes(y, x) = cv::saturate_cast<uint8_t>(127.5F + 255 * (outside - inside) / (outside + inside + 1));
    }
  }
  cv::GaussianBlur(votes, votes, {}, std::max(0.6, std::max(votes.cols, votes.rows) / 200.0));
  return votes > 127;
}

}  // namespace arsl
