// A small box dataset of drawn hands. The dataset named demo-boxes is one with the default options.
#pragma once

#include "core/files.h"

namespace arsl {

struct DrawnBoxOptions {
  int train = 240;  // pictures in each part
  int validation = 40;
  int test = 40;
  int width = 160;
  int height = 128;
  int classes = 4;  // the first of hand_poses()
  uint64_t seed = 0;
};

// Writes data.yaml and {train,valid,test}/{images,labels}, as Roboflow does. Hands differ in place and size,
// and take the classes in turn. Of every ten pictures, the fifth has two hands and the tenth has none.
void draw_box_dataset(const fs::path& folder, const DrawnBoxOptions& options = {});

}  // namespace arsl
