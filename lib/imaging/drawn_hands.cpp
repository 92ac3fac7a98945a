#include "imaging/drawn_hands.h"

#include <opencv2/imgproc.hpp>

#include "imaging/hand_skeleton.h"

namespace arsl {
namespace {

using Colours = cv::Mat_<cv::Vec3f>;

// The surface that the camera sees.
struct Relief {
  cv::Mat_<float> height;    // towards the camera, in pixels
  cv::Mat_<float> coverage;  // the share of each pixel that is skin
  cv::Rect2d box;
};

// Turns the hand a little about every axis and puts it in the frame, in pixels.
void place(std::vector<Bone>& bones, int size, Random& random) {
  const double roll = random.uniform(-0.3, 0.3);
  const double yaw = random.uniform(-0.3, 0.3);
  const double scale = size * random.uniform(0.31, 0.37);
  const double build = random.uniform(0.94, 1.08);
  const cv::Point3d middle{size * random.uniform(0.45, 0.53), size * random.uniform(0.49, 0.55), 0};
  const cv::Matx33d turn =
      cv::Matx33d(std::cos(roll), std::sin(roll), 0, std::sin(roll), -std::cos(roll), 0, 0, 0, 1) *
      cv::Matx33d(std::cos(yaw), 0, std::sin(yaw), 0, 1, 0, -std::sin(yaw), 0, std::cos(yaw));
  for (Bone& bone : bones) {
    for (Joint* joint : {&bone.from, &bone.to}) {
      joint->at = middle + turn * (joint->at - cv::Point3d(0.05, 0.85, 0)) * scale;
      joint->radius *= scale * build;
    }
  }
}

cv::Rect2d bounds_of(const Joint& joint) {
  return {joint.at.x - joint.radius, joint.at.y - joint.radius, 2 * joint.radius, 2 * joint.radius};
}

cv::Rect pixels_under(const cv::Rect2d& area, cv::Size size) {
  const cv::Rect pixels(cv::Point(cvFloor(area.x), cvFloor(area.y)),
                        cv::Point(cvCeil(area.br().x), cvCeil(area.br().y)));
  return pixels & cv::Rect({}, size);
}

// A maximum that rounds off the crease where two surfaces come within `blend` of each other.
double smooth_max(double a, double b, double blend) {
  const double overlap = std::max(blend - std::abs(a - b), 0.0);
  return std::max(a, b) + overlap * overlap / (4 * blend);
}

void add_bone(Relief& relief, const Bone& bone) {
  const cv::Point3d along = bone.to.at - bone.from.at;
  const double squared_length = along.x * along.x + along.y * along.y + 1e-6;
  const double blend = bone.from.radius * (bone.kind == Bone::Kind::finger ? 0.1 : 0.45);
  const cv::Rect2d bounds = bounds_of(bone.from) | bounds_of(bone.to);
  if (bone.kind != Bone::Kind::arm) relief.box |= bounds;
  const cv::Rect area = pixels_under(bounds, relief.height.size());
  for (int y = area.y; y < area.br().y; ++y) {
    for (int x = area.x; x < area.br().x; ++x) {
      const cv::Point2d offset(x + 0.5 - bone.from.at.x, y + 0.5 - bone.from.at.y);
      const double share = std::clamp(offset.dot({along.x, along.y}) / squared_length, 0.0, 1.0);
      const double radius = std::lerp(bone.from.radius, bone.to.radius, share);
      const double distance = cv::norm(offset - share * cv::Point2d(along.x, along.y));
      if (distance > radius + 0.5) continue;
      const double top =
          bone.from.at.z + share * along.z + std::sqrt(std::max(radius * radius - distance * distance, 0.0));
      relief.height(y, x) = static_cast<float>(smooth_max(relief.height(y, x), top, blend));
      relief.coverage(y, x) =
          std::clamp(static_cast<float>(radius + 0.5 - distance), relief.coverage(y, x), 1.F);
    }
  }
}

Relief relief_of(const std::vector<Bone>& bones, int size) {
  const float floor = -0.1F * static_cast<float>(size);
  Relief relief{cv::Mat_<float>(size, size, floor), cv::Mat_<float>(size, size, 0.F), {}};
  for (const Bone& bone : bones) add_bone(relief, bone);
  return relief;
}

cv::Vec3f draw_tint(Random& random, double level, double most) {
  cv::Vec3f colour;
  for (float& channel : colour.val) channel = static_cast<float>(level + random.uniform(-most, most));
  return colour;
}

// From dark brown to pale, under a slightly coloured light.
cv::Vec3f draw_skin(Random& random) {
  const double paleness = random.uniform();
  const cv::Vec3f skin = cv::Vec3f(125, 80, 56) * (1 - paleness) + cv::Vec3f(246, 198, 172) * paleness;
  return skin.mul(draw_tint(random, 1, 0.025));
}

// Grey, blue or green, and unevenly lit.
Colours draw_wall(int size, Random& random) {
  const double level = random.uniform(50, 225);
  const cv::Vec3f paint =
      draw_tint(random, 1, 0.04).mul(cv::Vec3d{random.uniform(0.65, 1), 1, random.uniform(0.85, 1.15)});
  Colours patches(4, 4);
  for (cv::Vec3f& patch : patches)
    patch = paint.mul(draw_tint(random, level * random.uniform(0.85, 1.15), 3));
  Colours wall;
  cv::resize(patches, wall, {size, size}, 0, 0, cv::INTER_CUBIC);
  return wall;
}

// Diffuse light on the relief, darkened in its hollows.
cv::Mat_<float> draw_shading(const Relief& relief, Random& random) {
  const cv::Vec3f light = cv::normalize(cv::Vec3d{random.uniform(-0.7, 0.7), random.uniform(-0.7, 0.3), 1});
  const auto ambient = static_cast<float>(random.uniform(0.45, 0.65));
  const auto size = static_cast<float>(relief.height.cols);
  cv::Mat_<float> surface;
  cv::Mat_<float> surroundings;
  cv::Mat_<float> slope_x;
  cv::Mat_<float> slope_y;
  cv::GaussianBlur(relief.height, surface, {}, size / 160);
  cv::GaussianBlur(relief.height, surroundings, {}, size / 50);
  cv::Sobel(surface, slope_x, -1, 1, 0, 3, 1.0 / 8);
  cv::Sobel(surface, slope_y, -1, 0, 1, 3, 1.0 / 8);
  cv::Mat_<float> shading(surface.size());
  for (int i = 0; i < shading.rows * shading.cols; ++i) {
    const cv::Vec3f normal = cv::normalize(cv::Vec3f(-slope_x(i), -slope_y(i), 1.3F));
    const float hollow = std::clamp((surroundings(i) - surface(i)) * 12 / size, 0.F, 0.35F);
    shading(i) = (ambient + (1 - ambient) * std::max(normal.dot(light), 0.F)) * (1 - hollow);
  }
  return shading;
}

}  // namespace

std::vector<std::string> hand_poses() { return pose_names(); }

DrawnHand draw_hand(int pose, int size, Random random) {
  std::vector<Bone> bones = pose_skeleton(pose, random);
  place(bones, size, random);
  const Relief relief = relief_of(bones, size);
  const cv::Mat_<float> shading = draw_shading(relief, random);
  const cv::Vec3f skin = draw_skin(random);
  Colours scene = draw_wall(size, random);
  for (int i = 0; i < size * size; ++i) {
    const float covered = relief.coverage(i);
    const auto grain = static_cast<float>(random.uniform(-3, 3));
    scene(i) = scene(i) * (1 - covered) + skin * (shading(i) * covered) + cv::Vec3f::all(grain);
  }
  DrawnHand hand{{}, relief.coverage > 0.5, pixels_under(relief.box, scene.size())};
  scene.convertTo(hand.picture, CV_8U);
  return hand;
}

}  // namespace arsl
