#include "imaging/scene.h"

#include <opencv2/imgproc.hpp>

#include "imaging/resize.h"

namespace arsl {
namespace {

constexpr float least_visible_share = 0.3F;
// Below this scale, bilinear sampling skips pixels.
constexpr double least_sampled_scale = 0.6;

// The widest strip beside all the boxes, mirrored until it fills the picture. Empty if there is none.
cv::Mat without_boxes(const Scene& scene) {
  const cv::Size size = scene.picture.size();
  cv::Rect taken;
  for (const auto& [box, label, confidence] : scene.boxes) {
    taken |= cv::Rect(cv::Point(cvFloor(box.left * size.width), cvFloor(box.top * size.height)),
                      cv::Point(cvCeil(box.right * size.width), cvCeil(box.bottom * size.height)));
  }
  const std::array<cv::Rect, 4> strips{{{0, 0, taken.x, size.height},
                                        {0, 0, size.width, taken.y},
                                        {taken.br().x, 0, size.width - taken.br().x, size.height},
                                        {0, taken.br().y, size.width, size.height - taken.br().y}}};
  const cv::Rect strip = std::ranges::max(strips, {}, &cv::Rect::area);
  cv::Mat filled;
  if (strip.empty()) return filled;
  cv::copyMakeBorder(scene.picture(strip), filled, strip.y, size.height - strip.br().y, strip.x,
                     size.width - strip.br().x, cv::BORDER_REFLECT | cv::BORDER_ISOLATED);
  return filled;
}

void turn_hue(cv::Mat& picture, double turn) {
  const int steps = cvRound(turn * 256);
  cv::cvtColor(picture, picture, cv::COLOR_RGB2HSV_FULL);
  for (cv::Vec3b& pixel : cv::Mat_<cv::Vec3b>(picture)) pixel[0] = static_cast<uint8_t>(pixel[0] + steps);
  cv::cvtColor(picture, picture, cv::COLOR_HSV2RGB_FULL);
}

// A copy with other colours and sharpness, and every pixel in its place.
cv::Mat recoloured(const cv::Mat& picture, const AugmentOptions& options, double hue, Random random) {
  cv::Mat copy = picture.clone();
  if (hue > 0) turn_hue(copy, random.uniform(-hue, hue));
  augment(copy,
          {.brightness = options.brightness,
           .contrast = options.contrast,
           .gamma = options.gamma,
           .colour = options.colour,
           .blur = options.blur},
          random);
  return copy;
}

// From the pixels of a picture, scaled to `fitted` in the middle of a tile, through the tile's warp.
cv::Matx23d through_tile(const cv::Matx23d& warp, cv::Size picture, cv::Size2d fitted, cv::Size tile) {
  const double x = fitted.width / picture.width;
  const double y = fitted.height / picture.height;
  return warp * cv::Matx33d(x, 0, (tile.width - 1 - x * (picture.width - 1)) / 2,    //
                            0, y, (tile.height - 1 - y * (picture.height - 1)) / 2,  //
                            0, 0, 1);
}

// In the tile's pixels. A hand does not reach its box's corners, so the ellipse inside the box is what turns;
// around the turned corners, the box would grow loose.
Box warped(const Box& box, cv::Size picture, const cv::Matx23d& warp) {
  const cv::Vec2d radii(box.width() * picture.width / 2.0, box.height() * picture.height / 2.0);
  // A warp counts from the first pixel's centre, and a box from its corner.
  const cv::Vec2d centre = warp * cv::Vec3d(1.0 * box.left * picture.width + radii[0] - 0.5,
                                            1.0 * box.top * picture.height + radii[1] - 0.5, 1);
  const auto edge = [&](int axis, double direction) {
    const double reach = std::hypot(warp(axis, 0) * radii[0], warp(axis, 1) * radii[1]);
    return static_cast<float>(centre[axis] + 0.5 + direction * reach);
  };
  return {edge(0, -1), edge(1, -1), edge(0, 1), edge(1, 1)};
}

// `box` is in the tile's pixels.
void add_if_visible(LabelledBox labelled, const cv::Rect2f& tile, Scene& result) {
  const Box seen = intersection(labelled.box, {0, 0, tile.width, tile.height});
  if (seen.area() <= least_visible_share * labelled.box.area()) return;
  const auto side = static_cast<float>(result.picture.cols);
  labelled.box = {(tile.x + seen.left) / side, (tile.y + seen.top) / side, (tile.x + seen.right) / side,
                  (tile.y + seen.bottom) / side};
  result.boxes.push_back(labelled);
}

// The picture is scaled to the tile, rather than cut by it, since a part of a hand does not tell its sign.
void draw_tile(Scene scene, const cv::Rect& tile, const AugmentOptions& options, const SceneOptions& more,
               Random random, Scene& result) {
  if (random.derive("empty").chance(more.empty)) scene = {without_boxes(scene), {}};
  cv::Mat& picture = scene.picture;
  if (picture.empty()) return;
  const cv::Size2d size = picture.size();
  const double fit = std::sqrt(tile.area()) / std::max(size.width, size.height);
  const cv::Matx23d drawn = draw_warp(tile.size(), options, random);
  const double scale = fit * std::sqrt(std::abs(cv::determinant(drawn.get_minor<2, 2>(0, 0))));
  if (scale < least_sampled_scale)
    picture = resized(picture, {cvCeil(size.width * scale), cvCeil(size.height * scale)});
  const cv::Matx23d warp = through_tile(drawn, picture.size(), size * fit, tile.size());
  cv::warpAffine(recoloured(picture, options, more.hue, random.derive("colour")), result.picture(tile), warp,
                 tile.size(), cv::INTER_LINEAR, cv::BORDER_TRANSPARENT);
  for (const auto& [box, label, confidence] : scene.boxes)
    add_if_visible({warped(box, picture.size(), warp), label}, tile, result);
}

std::vector<cv::Rect> draw_tiles(int side, double mosaic, Random random) {
  if (!random.chance(mosaic)) return {{0, 0, side, side}};
  const int x = cvRound(side * random.uniform(0.3, 0.7));
  const int y = cvRound(side * random.uniform(0.3, 0.7));
  return {{0, 0, x, y}, {x, 0, side - x, y}, {0, y, x, side - y}, {x, y, side - x, side - y}};
}

}  // namespace

Scene augment_scene(const Scene& scene, const std::function<Scene(Random)>& another, int side,
                    const AugmentOptions& options, const SceneOptions& more, const Random& random) {
  Scene result{cv::Mat::zeros(side, side, CV_8UC3), {}};
  if (Random own = random.derive("background"); own.chance(options.background))
    result.picture = draw_background(result.picture.size(), own);
  const std::vector<cv::Rect> tiles = draw_tiles(side, more.mosaic, random.derive("mosaic"));
  for (size_t i = 0; i < tiles.size(); ++i) {
    const Random own = random.derive(i);
    draw_tile(i == 0 ? scene : another(own.derive("another")), tiles[i], options, more, own, result);
  }
  return result;
}

}  // namespace arsl
