#include "video/hand_shape.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "imaging/hand_mask.h"
#include "imaging/hand_region.h"
#include "imaging/prepare.h"
#include "imaging/resize.h"

namespace arsl {
namespace {

using Contour = std::vector<cv::Point>;

struct Palm {
  cv::Point2d centre;
  double radius;
};

bool on_frame(cv::Point point, cv::Size size) {
  return !cv::Rect(1, 1, size.width - 2, size.height - 2).contains(point);
}

Contour largest_outline(const cv::Mat& mask) {
  std::vector<Contour> contours;
  cv::findContours(mask, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_NONE);
  if (contours.empty()) return {};
  return *std::ranges::max_element(contours, {}, [](const Contour& one) { return cv::contourArea(one); });
}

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

struct Traits {
  float framed;     // the share of the outline that lies on the frame
  float sharp;      // the share of the rest along which the colour changes
  float solid;      // the area over its convex hull's
  float simple;     // how nearly it is a rectangle or an ellipse, as IoU
  float ragged;     // the outline's length over the hull's
  float creased;    // the mean relative depth of dark lines inside it
  float thickness;  // the largest disc's radius over the root of the area
};

float sharp_share(const cv::Mat& picture, const Contour& outline) {
  cv::Mat_<cv::Vec3b> ycrcb;
  cv::cvtColor(picture, ycrcb, cv::COLOR_RGB2YCrCb);
  const auto colour_at = [&](cv::Point2f at) {
    return shade_free(
        ycrcb(std::clamp(cvRound(at.y), 0, ycrcb.rows - 1), std::clamp(cvRound(at.x), 0, ycrcb.cols - 1)));
  };
  float sharp = 0;
  float count = FLT_MIN;
  for (size_t i = 0; i < outline.size(); ++i) {
    const cv::Point2f point = outline[(i + 2) % outline.size()];
    const cv::Point2f along = outline[(i + 4) % outline.size()] - outline[i];
    if (on_frame(point, picture.size()) || along == cv::Point2f()) continue;
    const cv::Point2f across = cv::Point2f(along.y, -along.x) * (2.5 / cv::norm(along));
    const cv::Vec3f step = (colour_at(point + across) - colour_at(point - across)).mul({2, 1, 1});
    sharp += ramp(std::sqrt(step.dot(step)), 3, 10);
    ++count;
  }
  return sharp / count;
}

float simplicity(const cv::Mat& filled, const Contour& outline) {
  cv::Mat ellipse = cv::Mat::zeros(filled.size(), CV_8U);
  const cv::RotatedRect bounds = cv::minAreaRect(outline);
  const cv::RotatedRect fitted = cv::fitEllipseDirect(outline);
  if (fitted.size.area() < 2 * bounds.size.area()) cv::ellipse(ellipse, fitted, 255, cv::FILLED);
  return std::max(1.0 * cv::countNonZero(ellipse & filled) / cv::countNonZero(ellipse | filled),
                  cv::contourArea(outline) / bounds.size.area());
}

float crease_depth(const cv::Mat& picture, const cv::Mat& inside) {
  cv::Mat grey;
  cv::Mat lines;
  cv::cvtColor(picture, grey, cv::COLOR_RGB2GRAY);
  cv::GaussianBlur(grey, grey, {3, 3}, 0);
  cv::morphologyEx(grey, lines, cv::MORPH_BLACKHAT, cv::Mat::ones(7, 7, CV_8U));
  return cv::mean(lines, inside)[0] / (cv::mean(grey, inside)[0] + 20);
}

Traits measure(const cv::Mat& picture, const Contour& outline) {
  cv::Mat filled = cv::Mat::zeros(picture.size(), CV_8U);
  cv::fillPoly(filled, outline, 255);
  cv::Mat depth;
  cv::distanceTransform(filled, depth, cv::DIST_L2, 3);
  double radius = 0;
  cv::minMaxLoc(depth, nullptr, &radius);
  Contour hull;
  cv::convexHull(outline, hull);
  const double area = cv::contourArea(outline);
  const auto framed =
      std::ranges::count_if(outline, [&](cv::Point at) { return on_frame(at, picture.size()); });
  return {1.F * framed / outline.size(),
          sharp_share(picture, outline),
          static_cast<float>(area / cv::contourArea(hull)),
          simplicity(filled, outline),
          static_cast<float>(cv::arcLength(outline, true) / cv::arcLength(hull, true)),
          crease_depth(picture, depth > 3),
          static_cast<float>(radius / std::sqrt(area))};
}

double deviation_of(const cv::Mat& values) { return cv::norm(values) / std::sqrt(values.total()); }

}  // namespace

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

float hand_likeness(const cv::Mat& picture, const cv::Mat& mask) {
  const Contour outline = largest_outline(mask);
  if (outline.size() < 20 || cv::contourArea(outline) < 0.01 * mask.total()) return 0;
  const Traits traits = measure(picture, outline);
  return ramp(traits.framed, 0.45F, 0.2F) * ramp(traits.sharp, 0.3F, 0.9F) *
         ramp(traits.simple, 0.95F, 0.85F);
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
