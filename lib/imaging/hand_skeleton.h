// A jointed right hand, palm to the camera, as rounded rods. The unit is the length of the palm; x runs to
// the thumb's side, y to the fingertips and z to the camera.
#pragma once

#include <opencv2/core/types.hpp>
#include <string>
#include <vector>

#include "core/random.h"

namespace arsl {

struct Joint {
  cv::Point3d at;
  double radius;
};

struct Bone {
  enum class Kind { arm, palm, finger };
  Joint from;
  Joint to;
  Kind kind;
};

std::vector<std::string> pose_names();

// Every angle and proportion varies a little, as between people.
std::vector<Bone> pose_skeleton(int pose, Random& random);

}  // namespace arsl
