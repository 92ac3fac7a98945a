#include "imaging/align.h"

#include <opencv2/imgproc.hpp>

#include "imaging/resize.h"

namespace arsl {
namespace {

constexpr double crop_margin = 1.1;  // the square's side over the hand's length

int longer_side(const cv::Mat& picture) { return std::max(picture.cols, picture.rows); }

cv::Vec2d right_of(const cv::Vec2d& down) { return {down[1], -down[0]}; }

// Pixels are unit squares here, so the first one's centre is (½, ½).
cv::Vec2d centre_of_pixel(double x, double y) { return {x + 0.5, y + 0.5}; }

std::vector<cv::Vec2d> outline_of(const cv::Mat& mask) {
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(mask, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_NONE);
  std::vector<cv::Vec2d> outline;
  for (const auto& contour : contours) {
    for (const cv::Point point : contour) outline.push_back(centre_of_pixel(point.x, point.y));
  }
  return outline;
}

// Positive if the arm is further along `axis` than the centroid. The arm is where the mask leaves the frame.
// A sleeve hides that; then the fingers tell, since most of a hand's outline is theirs.
double arm_side(const std::vector<cv::Vec2d>& outline, cv::Size frame, const cv::Vec2d& centroid,
                const cv::Vec2d& axis) {
  const cv::Rect2d inner(1, 1, frame.width - 2, frame.height - 2);
  double leaving = 0;
  double staying = 0;
  for (const cv::Vec2d& point : outline) {
    (inner.contains(cv::Point2d(point)) ? staying : leaving) += axis.dot(point - centroid);
  }
  // A wrist's width outweighs the whole outline; a fingertip that grazes the frame does not.
  constexpr double frame_weight = 10;
  return frame_weight * leaving - staying;
}

// The rectangle around the outline, along the framing's own axes.
cv::Rect2d extent_of(const std::vector<cv::Vec2d>& outline, const cv::Vec2d& down) {
  cv::Point2d low(DBL_MAX, DBL_MAX);
  cv::Point2d high = -low;
  for (const cv::Vec2d& point : outline) {
    const cv::Point2d turned(right_of(down).dot(point), down.dot(point));
    low = {std::min(low.x, turned.x - 0.5), std::min(low.y, turned.y - 0.5)};
    high = {std::max(high.x, turned.x + 0.5), std::max(high.y, turned.y + 0.5)};
  }
  return {low, high};
}

// The centre nearest to `wanted` at which a span of `side` still covers low to high.
double covering(double wanted, double side, double low, double high) {
  return std::max(high - side / 2, std::min(wanted, low + side / 2));
}

}  // namespace

Framing frame_hand(const cv::Mat& mask, bool rotate, bool crop) {
  const cv::Moments moments = cv::moments(mask, true);
  const cv::Vec2d centroid = centre_of_pixel(moments.m10 / moments.m00, moments.m01 / moments.m00);
  const std::vector<cv::Vec2d> outline = outline_of(mask);
  cv::Vec2d down(0, 1);
  if (rotate) {
    const double angle = std::atan2(2 * moments.mu11, moments.mu20 - moments.mu02) / 2;
    down = {std::cos(angle), std::sin(angle)};
    if (arm_side(outline, mask.size(), centroid, down) < 0) down = -down;
  }

  const cv::Vec2d right = right_of(down);
  const cv::Rect2d hand = extent_of(outline, down);
  const double length = std::max(hand.width, hand.height);
  const double unit = longer_side(mask);
  const double side = crop ? crop_margin * length : std::max(unit, length);
  cv::Point2d centre = (hand.tl() + hand.br()) / 2;
  if (!crop) {  // the centroid stays where it was
    const cv::Vec2d to_middle = cv::Vec2d(mask.cols, mask.rows) / 2 - centroid;
    centre = {covering(right.dot(centroid) + to_middle[0], side, hand.x, hand.br().x),
              covering(down.dot(centroid) + to_middle[1], side, hand.y, hand.br().y)};
  }
  return {(right * centre.x + down * centre.y) / unit, down, side / unit};
}

cv::Mat cut_out(const cv::Mat& picture, const Framing& framing, int size) {
  // A warp samples without averaging, so any shrinking is done first.
  const int unit = std::min(longer_side(picture), cvCeil(size / framing.side));
  const cv::Mat source = resized(picture, with_longer_side(picture.size(), unit));

  const cv::Vec2d down = framing.down * (framing.side * unit / size);
  const cv::Vec2d right = right_of(down);
  const cv::Vec2d first = framing.centre * unit - (right + down) * ((size - 1) / 2.0) - centre_of_pixel(0, 0);
  const cv::Matx23d to_source(right[0], down[0], first[0], right[1], down[1], first[1]);
  cv::Mat square;
  cv::warpAffine(source, square, to_source, {size, size}, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
  return square;
}

}  // namespace arsl
