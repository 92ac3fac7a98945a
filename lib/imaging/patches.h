// A small colour picture as a few hundred patches of even colour (SLIC superpixels), and how they touch.
#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace arsl {

struct Patch {
  cv::Vec3f colour;    // the mean Y, Cr and Cb
  cv::Point2f centre;  // from 0 to 1 across the picture
  float area = 0;      // the share of the picture
  float frame = 0;     // the share of the picture's frame that it lies on
};

struct Seam {
  int first;
  int second;
  float length;  // in units of the side of a square as large as the picture
  float step;    // how sharply the colour changes across it, as a distance between shade-free colours
};

struct Patchwork {
  cv::Mat_<int> labels;  // each pixel's patch
  std::vector<Patch> patches;
  std::vector<Seam> seams;
};

// A flag for each patch.
using Region = std::vector<uint8_t>;

// Y, Cr and Cb in a space where shading moves a colour little: log luma, and chroma over luma. A unit is
// about one level of Cr at middling brightness.
cv::Vec3f shade_free(const cv::Vec3f& ycrcb);

Patchwork cut_into_patches(const cv::Mat_<cv::Vec3b>& ycrcb);

}  // namespace arsl
