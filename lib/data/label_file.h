// YOLO's label files, and what can be wrong with them.
#pragma once

#include "data/dataset.h"

namespace arsl {

struct LabelFault {
  // Only a bad line stops a run. A box without area and a repeated one are left out.
  enum class Kind { bad_line, clipped, no_area, repeated, no_label_file, no_picture };

  Kind kind = Kind::bad_line;
  int line = 0;         // from 1; 0 for the whole file
  std::string reason;   // of a bad line
  std::string file;     // the label file, relative as the pictures' paths are
  std::string picture;  // the sample's path, if there is one
};

inline Names names_of(LabelFault::Kind /*unused*/) {
  return {"bad_line", "clipped", "no_area", "repeated", "no_label_file", "no_picture"};
}

// "train/labels/a.txt:2", followed by any reason.
std::string describe(const LabelFault& fault);

struct LabelFormat {
  int classes = 0;
  bool keypoints = false;  // more numbers follow a box, rather than making it a polygon
};

struct Labels {
  std::vector<LabelledBox> boxes;
  std::vector<LabelFault> faults;  // without file or picture
};

// Each line is a class and then a box's centre, width and height, or a polygon's corners. Never throws.
Labels parse_labels(std::string_view text, const LabelFormat& format);

struct CheckedBoxes {
  Dataset dataset;
  std::vector<LabelFault> faults;
};

// As open_boxes, but silently goes on without the bad lines.
CheckedBoxes check_boxes(const std::string& name_or_path);

}  // namespace arsl
