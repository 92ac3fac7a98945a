#include "imaging/hand_mask.h"

#include <opencv2/imgproc.hpp>

#include "imaging/grey_hand.h"
#include "imaging/hand_region.h"
#include "imaging/outline.h"
#include "imaging/resize.h"

namespace arsl {
namespace {

// The longer sides at which the work is done, whatever the picture's size.
constexpr int outline_side = 320;
constexpr int search_side = 128;
constexpr int least_side = 8;

using Contour = std::vector<cv::Point>;

// A grey scene stays grey through compression, scanning or a tint: its chroma hardly varies.
bool has_colour(const cv::Mat& ycrcb) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(ycrcb, mean, deviation);
  return std::max(deviation[1], deviation[2]) > 1.2;
}

// A seed for each of a channel's best SDD thresholds. The side that owns the frame is the background.
// The channel is `mix` · (Y, Cr, Cb, 1).
void add_seeds(std::vector<Region>& seeds, const cv::Mat& ycrcb, const Patchwork& work,
               const cv::Matx14f& mix, const SddOptions& options, size_t most) {
  constexpr float most_frame = 0.75F;
  cv::Mat channel;
  cv::transform(ycrcb, channel, mix);
  std::vector<int> thresholds = sdd_thresholds(histogram_of(channel), options);
  thresholds.resize(std::min(thresholds.size(), most));
  for (const int threshold : thresholds) {
    Region above;
    float frame = 0;
    for (const Patch& patch : work.patches) {
      const float level = mix.dot({patch.colour[0], patch.colour[1], patch.colour[2], 1});
      above.push_back(level > threshold + 0.5);
      frame += above.back() * patch.frame;
    }
    if (frame < most_frame) seeds.push_back(above);
    for (uint8_t& flag : above) flag ^= 1;
    if (1 - frame < most_frame) seeds.push_back(above);
  }
}

// For clutter that no threshold parts from the hand.
Region middle_of(const Patchwork& work) {
  Region middle;
  for (const Patch& patch : work.patches)
    middle.push_back(cv::norm(patch.centre - cv::Point2f(0.5, 0.5)) < 0.25);
  return middle;
}

cv::Mat find_colour_hand(const cv::Mat& ycrcb, const SddOptions& intensity, const SddOptions& chroma) {
  const cv::Mat small = at_most(ycrcb, search_side);
  const Patchwork work = cut_into_patches(small);
  std::vector<Region> seeds;
  add_seeds(seeds, small, work, {0, 1, 0, 0}, chroma, 3);
  add_seeds(seeds, small, work, {0, 1, 1, -128}, chroma, 2);  // pink against yellow: skin on wood
  add_seeds(seeds, small, work, {0, 0, 1, 0}, chroma, 1);
  add_seeds(seeds, small, work, {1, 0, 0, 0}, intensity, 1);
  seeds.push_back(middle_of(work));
  const Region hand = best_hand_region(work, seeds);
  return hand.empty() ? cv::Mat() : trace_outline(ycrcb, work, hand);
}

// Drops specks and fills pinholes, but keeps the gap inside a ring of finger and thumb.
cv::Mat tidied(const cv::Mat& mask) {
  std::vector<Contour> contours;
  std::vector<cv::Vec4i> links;
  cv::findContours(mask, contours, links, cv::RETR_CCOMP, cv::CHAIN_APPROX_SIMPLE);
  double largest = 0;
  for (const Contour& contour : contours) largest = std::max(largest, cv::contourArea(contour));
  std::vector<Contour> kept;
  for (size_t i = 0; i < contours.size(); ++i) {
    const int parent = links[i][3];
    const bool large_piece = cv::contourArea(contours[parent < 0 ? i : parent]) > 0.1 * largest;
    if (large_piece && cv::contourArea(contours[i]) > 0.01 * largest) kept.push_back(contours[i]);
  }
  cv::Mat result = cv::Mat::zeros(mask.size(), CV_8U);
  cv::drawContours(result, kept, -1, 255, cv::FILLED);
  return result;
}

cv::Mat find_rough_hand(const cv::Mat& picture, const SddOptions& intensity, const SddOptions& chroma) {
  if (picture.channels() == 1) return find_grey_hand(at_most(picture, search_side), intensity);
  cv::Mat ycrcb;
  cv::cvtColor(at_most(picture, outline_side), ycrcb, cv::COLOR_RGB2YCrCb);
  if (has_colour(ycrcb)) return find_colour_hand(ycrcb, intensity, chroma);
  cv::Mat luma;
  cv::extractChannel(ycrcb, luma, 0);
  return find_rough_hand(luma, intensity, chroma);
}

}  // namespace

cv::Mat find_hand(const cv::Mat& picture, const SddOptions& intensity, const SddOptions& chroma) {
  const cv::Size searched = with_longer_side(picture.size(), search_side);
  if (std::min({picture.cols, picture.rows, searched.width, searched.height}) < least_side) return {};
  const cv::Mat rough = find_rough_hand(picture, intensity, chroma);
  if (rough.empty()) return {};
  const cv::Mat mask = tidied(rough);
  const double share = 1.0 * cv::countNonZero(mask) / mask.total();
  return share > 0.005 && share < 0.9 ? mask : cv::Mat();
}

}  // namespace arsl
