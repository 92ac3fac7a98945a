#include "imaging/hand_skeleton.h"

#include <array>

namespace arsl {
namespace {

enum class Thumb { folded, out, up };

struct Pose {
  const char* name;
  std::array<bool, 4> raised;  // index to little finger
  double spread;               // radians between neighbouring fingers
  Thumb thumb;
};

constexpr std::array<Pose, 8> poses{{
    {"ell", {true, false, false, false}, 0.03, Thumb::out},
    {"fist", {false, false, false, false}, 0, Thumb::folded},
    {"flat", {true, true, true, true}, -0.02, Thumb::up},
    {"horns", {true, false, false, true}, 0.14, Thumb::folded},
    {"open", {true, true, true, true}, 0.26, Thumb::out},
    {"phone", {false, false, false, true}, 0.3, Thumb::out},
    {"point", {true, false, false, false}, 0.03, Thumb::folded},
    {"vee", {true, true, false, false}, 0.42, Thumb::folded},
}};

struct Finger {
  cv::Point2d knuckle;
  double length;
  double radius;
  double fan;  // its lean, in units of the pose's spread
};

const std::array<Finger, 4> fingers{{{{0.31, 0.97}, 0.92, 0.108, 0.8},
                                     {{0.09, 1.02}, 1.0, 0.11, -0.2},
                                     {{-0.12, 0.97}, 0.93, 0.103, -1.1},
                                     {{-0.32, 0.87}, 0.76, 0.092, -2.1}}};

// One bone's direction: `lean` from straight up towards the thumb, then `bend` towards the camera.
struct Link {
  double length;
  double lean;
  double bend;
  double radius;  // at its far end
};

// The first link of the thumb is its ball, which belongs to the palm.
std::array<Link, 3> thumb_links(Thumb thumb) {
  if (thumb == Thumb::out)
    return {{{0.46, 0.85, 0.1, 0.135}, {0.34, 1.1, 0, 0.115}, {0.26, 1.35, -0.1, 0.095}}};
  if (thumb == Thumb::up) return {{{0.46, 0.6, 0.2, 0.135}, {0.34, 0.2, 0, 0.115}, {0.26, 0.1, -0.1, 0.095}}};
  return {{{0.46, 0.45, 0.5, 0.14}, {0.34, -0.75, 0.55, 0.115}, {0.26, -1.25, 0, 0.095}}};
}

std::array<Link, 3> finger_links(const Finger& finger, bool raised, double spread) {
  const double lean = raised ? finger.fan * spread : finger.knuckle.x * 0.3;
  const std::array bends = raised ? std::array{0.05, 0.15, 0.25} : std::array{1.05, 2.85, 3.6};
  return {{{0.45 * finger.length, lean, bends[0], 0.97 * finger.radius},
           {0.28 * finger.length, lean, bends[1], 0.88 * finger.radius},
           {0.19 * finger.length, lean, bends[2], 0.78 * finger.radius}}};
}

void add_chain(std::vector<Bone>& bones, Joint joint, const std::array<Link, 3>& links, Random& random) {
  const double sway = random.uniform(-0.05, 0.05);
  const double stretch = random.uniform(0.95, 1.05);
  for (const Link& link : links) {
    const double lean = link.lean + sway;
    const double bend = link.bend + random.uniform(-0.12, 0.12);
    const cv::Point3d direction(std::sin(lean) * std::cos(bend), std::cos(lean) * std::cos(bend),
                                std::sin(bend));
    const Joint next{joint.at + direction * (link.length * stretch), link.radius};
    bones.push_back({joint, next, Bone::Kind::finger});
    joint = next;
  }
}

// Rods side by side make the arm wider than it is deep. It is long enough to leave any frame.
void add_arm(std::vector<Bone>& bones, Random& random) {
  const double elbow = random.uniform(-0.7, 0.7);
  for (const double side : {-1.0, 0.0, 1.0}) {
    bones.push_back(
        {{{0.1 * side, 0, -0.05}, 0.2}, {{elbow + 0.22 * side, -4, -0.2}, 0.33}, Bone::Kind::arm});
  }
}

}  // namespace

std::vector<std::string> pose_names() {
  std::vector<std::string> names;
  names.reserve(poses.size());
  for (const Pose& pose : poses) names.emplace_back(pose.name);
  return names;
}

std::vector<Bone> pose_skeleton(int pose, Random& random) {
  const Pose& chosen = poses.at(pose);
  std::vector<Bone> bones;
  add_arm(bones, random);
  bones.push_back({{{-0.2, 0.22, 0.02}, 0.2}, {{-0.31, 0.68, 0}, 0.145}, Bone::Kind::palm});  // the heel
  const double spread = chosen.spread * random.uniform(0.8, 1.15);
  for (size_t i = 0; i < fingers.size(); ++i) {
    const Finger& finger = fingers[i];
    const cv::Point3d knuckle(finger.knuckle.x, finger.knuckle.y, 0);
    bones.push_back(
        {{{knuckle.x / 2, 0.15, -0.04}, 0.19}, {knuckle, 1.25 * finger.radius}, Bone::Kind::palm});
    add_chain(bones, {knuckle, 1.05 * finger.radius}, finger_links(finger, chosen.raised[i], spread), random);
  }
  const size_t ball = bones.size();
  add_chain(bones, {{0.16, 0.2, 0.04}, 0.22}, thumb_links(chosen.thumb), random);
  bones[ball].kind = Bone::Kind::palm;
  return bones;
}

}  // namespace arsl
