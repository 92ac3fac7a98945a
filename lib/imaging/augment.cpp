#include "imaging/augment.h"

#include <opencv2/imgproc.hpp>

namespace arsl {
namespace {

// Always draws, so that turning one change off leaves the others as they were.
double either_way(Random& random, double most) { return random.uniform(-most, most); }

double radians(double degrees) { return degrees * std::numbers::pi / 180; }

cv::Matx23d draw_warp(cv::Size size, const AugmentOptions& options, Random& random) {
  const double angle = radians(either_way(random, options.rotation));
  const double slant = std::tan(radians(either_way(random, options.shear)));
  const double scale = 1 + either_way(random, options.zoom);
  const double side = random.chance(options.mirror) ? -1 : 1;
  const cv::Vec2d shift{size.width * either_way(random, options.shift),
                        size.height * either_way(random, options.shift)};

  const cv::Matx22d turn(std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle));
  const cv::Matx22d linear = turn * cv::Matx22d(side, slant, 0, 1) * scale;
  const cv::Vec2d centre((size.width - 1) / 2.0, (size.height - 1) / 2.0);
  const cv::Vec2d offset = centre + shift - linear * centre;
  return {linear(0, 0), linear(0, 1), offset[0], linear(1, 0), linear(1, 1), offset[1]};
}

// Contrast turns about the picture's mean level, so that it leaves the brightness alone.
cv::Mat draw_tone_curve(const cv::Mat& picture, const AugmentOptions& options, Random& random) {
  const double gain = 1 + either_way(random, options.brightness);
  const double spread = 1 + either_way(random, options.contrast);
  const auto exponent = static_cast<float>(std::exp(either_way(random, options.gamma)));
  const double mean = options.contrast == 0 ? 0 : cv::mean(picture.reshape(1))[0];
  cv::Mat_<uint8_t> curve(1, 256);
  for (int level = 0; level < 256; ++level) {
    const auto lit = static_cast<float>(std::clamp(gain * (mean + spread * (level - mean)) / 255, 0.0, 1.0));
    curve(level) = cv::saturate_cast<uint8_t>(255 * std::pow(lit, exponent));
  }
  return curve;
}

}  // namespace

void augment(cv::Mat& picture, const AugmentOptions& options, Random random) {
  const cv::Matx23d warp = draw_warp(picture.size(), options, random);
  cv::Mat toned;
  cv::LUT(picture, draw_tone_curve(picture, options, random), toned);
  if (warp == cv::Matx23d::eye()) {
    toned.copyTo(picture);
  } else {
    cv::warpAffine(toned, picture, warp, picture.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  }
}

}  // namespace arsl
