// Seeded changes to a training picture that carry its boxes along.
#pragma once

#include "core/box.h"
#include "imaging/augment.h"

namespace arsl {

struct Scene {
  cv::Mat picture;
  std::vector<LabelledBox> boxes;
};

// What a detector has besides AugmentOptions, whose background is then drawn around the picture.
struct SceneOptions {
  double hue = 0;     // the largest turn of the colour wheel either way, as a share of it
  double mosaic = 0;  // the chance of four pictures in one
  double empty = 0;   // the chance that a picture gives way to a part of it that has no box
};

// A square of this side. With every option off it is the letterboxed scene. `another` gives the other scenes
// of a mosaic. A box that is mostly cut off is dropped.
Scene augment_scene(const Scene& scene, const std::function<Scene(Random)>& another, int side,
                    const AugmentOptions& options, const SceneOptions& more, const Random& random);

}  // namespace arsl
