// A contact sheet of pictures before and after preparation.
#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

namespace arsl {

struct SheetEntry {
  std::string caption;  // plain UTF-8, in any script
  cv::Mat before;
  cv::Mat after;
};

// The side of each picture on the sheet.
constexpr int sheet_picture_side = 128;

// Takes at least one entry.
cv::Mat draw_sheet(const std::vector<SheetEntry>& entries);

// One centred line of black on white, shaped, and shortened to fit.
cv::Mat draw_caption(const std::string& text, cv::Size size);

}  // namespace arsl
