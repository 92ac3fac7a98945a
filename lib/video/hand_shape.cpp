#include "video/hand_shape.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "imaging/hand_mask.h"
#include "imaging/prepare.h"
#include "imaging/resize.h"

namespace arsl {
namespace {

struct Palm {
  cv::Point2d centre;
  double radius;
};

// The end of the arm: where the mask leaves the frame by its widest opening, or else its lowest point.
cv::Point2d arm_end(const Contour& outline, const cv::Mat_<float>& depth) {
  cv::Point widest = *std::ranges::max_element(outline, {}, &cv::Point::y);
  float width = 0.04F * std::max(depth.cols, depth.rows);  // a fingertip may graze the frame
  for (const cv::Point point : outline) {
    if (on_frame(point, depth.size()) && depth(point) > width) {
      width = depth(point);
      widest = point;
    }
  }
  return widest;
}

// The largest disc in the mask. A forearm may be as thick as the palm, so distance from its end counts too.
Palm find_palm(const cv::Mat_<float>& depth, cv::Point2d end) {
  Palm palm{end, 0};
  double best = 0;
  for (int y = 0; y < depth.rows; ++y) {
    for (int x = 0; x < depth.cols; ++x) {
      if (depth(y, x) == 0) continue;
      const double reach = cv::norm(cv::Point2d(x, y) - end);
      const double merit = std::min<double>(depth(y, x), reach) * std::pow(reach, 0.35);
      if (merit <= best) continue;
      best = merit;
      palm = {cv::Point2d(x, y), depth(y, x)};
    }
  }
  return palm;
}

double deviation_of(const cv::Mat& values) { return cv::norm(values) / std::sqrt(values.total()); }

}  // namespace

bool on_frame(cv::Point point, cv::Size size) {
  return !cv::Rect(1, 1, size.width - 2, size.height - 2).contains(point);
}

Contour largest_outline(const cv::Mat& mask) {
  std::vector<Contour> contours;
  cv::findContours(mask, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_NONE);
  if (contours.empty()) return {};
  return *std::ranges::max_element(contours, {}, [](const Contour& one) { return cv::contourArea(one); });
}

cv::Rect surroundings(const cv::Mat& mask) {
  const cv::Rect bounds = cv::boundingRect(mask);
  const int rim = 2 + std::max(bounds.width, bounds.height) / 16;
  return (bounds - cv::Point(rim, rim) + cv::Size(2 * rim, 2 * rim)) & cv::Rect({}, mask.size());
}

cv::Mat find_usual_hand(const cv::Mat& picture) {
  const PrepareOptions usual;
  return find_hand(picture, {usual.intensity_bandwidth, usual.intensity_fit},
                   {usual.chroma_bandwidth, usual.chroma_fit});
}

cv::Mat without_arm(const cv::Mat& mask) {
  constexpr double wrist = 1.6;  // from the palm's centre, in its radii
  const Contour outline = largest_outline(mask);
  cv::Mat_<uint8_t> hand = cv::Mat::zeros(mask.size(), CV_8U);
  cv::fillPoly(hand, outline, 255);
  cv::Mat_<float> depth;
  cv::distanceTransform(hand, depth, cv::DIST_L2, 3);
  const cv::Point2d end = arm_end(outline, depth);
  const Palm palm = find_palm(depth, end);
  const cv::Point2d to_end = end - palm.centre;
  const double limit = wrist * palm.radius * cv::norm(to_end);
  for (int y = 0; y < hand.rows; ++y) {
    for (int x = 0; x < hand.cols; ++x) {
      if (to_end.dot(cv::Point2d(x, y) - palm.centre) > limit) hand(y, x) = 0;
    }
  }
  return hand;
}

bool shows_something(const cv::Mat& picture) {
  cv::Mat grey;
  cv::cvtColor(resized(picture, {48, 48}), grey, cv::COLOR_RGB2GRAY);
  grey.convertTo(grey, CV_32F);
  cv::Mat fine;
  cv::Mat coarse;
  cv::GaussianBlur(grey, fine, {}, 1.2);
  cv::GaussianBlur(grey, coarse, {}, 4, 4, cv::BORDER_REPLICATE);
  const double shapes = deviation_of(fine - coarse);
  return shapes > 2 && shapes > 0.6 * deviation_of(grey - fine);
}

bool holds_figure(const cv::Mat& picture) {
  const cv::Mat small = at_most(picture, 64);
  if (!shows_something(small)) return false;
  const cv::Mat mask = find_usual_hand(small);
  return !mask.empty();
}

}  // namespace arsl
