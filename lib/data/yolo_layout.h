// Where a YOLO dataset keeps its pictures, its parts and the names of its classes.
#pragma once

#include "data/dataset.h"

namespace arsl {

struct YoloLayout {
  std::vector<std::string> names;  // by class number; empty if nothing gives them
  bool keypoints = false;
  std::vector<Sample> samples;  // with only path, file and part
};

bool is_yaml(const fs::path& file);

// Whether the folder has pictures with label files, however it is wrapped. It lists no folder of a class.
bool has_yolo_layout(const fs::path& folder);

// From a folder or a data.yaml.
YoloLayout read_yolo_layout(const fs::path& path);

// The picture's twin under labels/, or the text file beside it if it is not under images/.
fs::path label_file_of(const fs::path& picture);

// The text of a file that describes or labels pictures. One over 1 MiB is an InputError.
std::string read_small_text(const fs::path& file);

}  // namespace arsl
