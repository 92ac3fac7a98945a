#include "video/hand_shape.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "imaging/hand_mask.h"
#include "imaging/prepare.h"
#include "video/pixels.h"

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

cv::Mat thumbnail_of(const cv::Mat& picture) {
  return cv::Mat_<cv::Vec3f>(resized_quickly(picture, {48, 48}));
}

cv::Mat blurred(const cv::Mat& picture, double deviation) {
  cv::Mat result;
  cv::GaussianBlur(picture, result, {}, deviation, deviation, cv::BORDER_REPLICATE);
  return result;
}

// A quantile of the pixels' mean absolute values.
float size_at(const cv::Mat& pixels, double quantile) {
  cv::Mat_<float> sizes;
  cv::transform(cv::abs(pixels), sizes, cv::Matx13f::all(1.F / 3));
  float* first = sizes[0];
  float* wanted = first + static_cast<size_t>(quantile * sizes.total());
  std::nth_element(first, wanted, first + sizes.total());
  return *wanted;
}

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
  const cv::Mat small = thumbnail_of(picture);
  const cv::Mat fine = blurred(small, 1.2);
  const double shapes = cv::norm(fine, blurred(small, 4));
  return shapes > 2 * std::sqrt(3 * small.total()) && shapes > 0.6 * cv::norm(small, fine);
}

// A figure bends the brightness both across and down, and only along its outline. Uneven light bends it too
// little, a door's edge only one way, and noise of any grain bends it everywhere alike.
bool stands_out(const cv::Mat& picture) {
  const cv::Mat smooth = blurred(thumbnail_of(picture), 1);
  const cv::Rect inner(3, 3, smooth.cols - 6, smooth.rows - 6);
  const auto bend = [&](cv::Point step) {
    return cv::Mat(smooth(inner + step) + smooth(inner - step) - 2 * smooth(inner));
  };
  const cv::Mat across = bend({2, 0});
  const cv::Mat down = bend({0, 2});
  return std::min(size_at(across, 0.97), size_at(down, 0.97)) > 5 &&
         size_at(across + down, 0.97) > 8 * (size_at(across + down, 0.3) + 0.3);
}

}  // namespace arsl
