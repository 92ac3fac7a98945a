#include "imaging/augment.h"

#include <opencv2/imgproc.hpp>

namespace arsl {
namespace {

// Always draws, so that turning one change off leaves the others as they were.
double either_way(Random& random, double most) { return random.uniform(-most, most); }

double radians(double degrees) { return degrees * std::numbers::pi / 180; }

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

void recolour(cv::Mat& picture, double most, Random random) {
  const double saturation = 1 + either_way(random, most);
  cv::Matx33d mix = cv::Matx33d::eye() * saturation + cv::Matx33d::all((1 - saturation) / 3);
  for (int channel = 0; channel < 3; ++channel) {
    const double gain = 1 + either_way(random, most / 4);
    for (int source = 0; source < 3; ++source) mix(channel, source) *= gain;
  }
  cv::transform(picture, picture, mix);
}

// The mask is widened first: a rim of the old wall does less harm than a lost finger.
void replace_background(cv::Mat& picture, const cv::Mat& hand, Random& random) {
  if (hand.empty()) return;
  cv::Mat share;
  cv::dilate(hand, share, cv::Mat());
  share.convertTo(share, CV_32F, 1.0 / 255);
  cv::blur(share, share, {3, 3});
  cv::blendLinear(picture, draw_background(picture.size(), random), share, 1 - share, picture);
}

}  // namespace

cv::Matx23d draw_warp(cv::Size size, const AugmentOptions& options, Random& random) {
  const double angle = radians(either_way(random, options.rotation));
  const double slant = std::tan(radians(either_way(random, options.shear)));
  const double scale = 1 + either_way(random, options.zoom);
  const double side = random.chance(options.mirror) ? -1 : 1;
  const cv::Vec2d shift{size.width * either_way(random, options.shift),
                        size.height * either_way(random, options.shift)};

  const double widening = 1 + either_way(random, options.stretch);

  const cv::Matx22d turn(std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle));
  const cv::Matx22d linear = turn * cv::Matx22d(side * widening, slant, 0, 1 / widening) * scale;
  const cv::Vec2d centre((size.width - 1) / 2.0, (size.height - 1) / 2.0);
  const cv::Vec2d offset = centre + shift - linear * centre;
  return {linear(0, 0), linear(0, 1), offset[0], linear(1, 0), linear(1, 1), offset[1]};
}

cv::Mat draw_background(cv::Size size, Random& random) {
  cv::Mat_<cv::Vec3b> patches(1 << random.below(5), 1 << random.below(5));
  const double level = random.uniform(0, 255);
  const double spread = random.uniform(0, 100);
  for (cv::Vec3b& patch : patches) {
    const double light = level + either_way(random, spread);
    for (uint8_t& channel : patch.val)
      channel = cv::saturate_cast<uint8_t>(light + either_way(random, spread / 2));
  }
  cv::Mat background;
  cv::resize(patches, background, size, 0, 0, random.chance(0.5) ? cv::INTER_NEAREST : cv::INTER_LINEAR);
  return background;
}

void augment(cv::Mat& picture, const AugmentOptions& options, Random random,
             const std::function<cv::Mat()>& hand) {
  if (Random own = random.derive("background"); own.chance(options.background))
    replace_background(picture, hand(), own);
  if (options.colour > 0) recolour(picture, options.colour, random.derive("colour"));
  // Squaring leaves most pictures nearly sharp.
  const double blur = options.blur * picture.cols * std::pow(random.derive("blur").uniform(), 2);
  if (blur > 0.3) cv::GaussianBlur(picture, picture, {}, blur);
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
