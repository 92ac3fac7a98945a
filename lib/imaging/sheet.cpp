#include "imaging/sheet.h"

#include <opencv2/core.hpp>

#include "imaging/draw_text.h"
#include "imaging/resize.h"

namespace arsl {
namespace {

cv::Mat draw_entry(const SheetEntry& entry) {
  constexpr int caption_height = 26;
  constexpr int margin = 6;
  cv::Mat cell;
  cv::hconcat(fit_in_square(entry.before, sheet_picture_side), fit_in_square(entry.after, sheet_picture_side),
              cell);
  cell.push_back(draw_caption(entry.caption, {cell.cols, caption_height}));
  cv::copyMakeBorder(cell, cell, margin, 0, margin, margin, cv::BORDER_CONSTANT, cv::Scalar::all(255));
  return cell;
}

}  // namespace

cv::Mat draw_caption(const std::string& text, cv::Size size) {
  cv::Mat pixels(size, CV_8UC3, cv::Scalar::all(255));
  draw_text(pixels, text, {{}, size});
  return pixels;
}

cv::Mat draw_sheet(const std::vector<SheetEntry>& entries) {
  const int count = static_cast<int>(entries.size());
  const int columns = std::min(count, 5);
  const int rows = (count + columns - 1) / columns;
  cv::Mat sheet;
  for (int i = 0; i < count; ++i) {
    const cv::Mat cell = draw_entry(entries[i]);
    if (sheet.empty()) sheet = cv::Mat(rows * cell.rows, columns * cell.cols, CV_8UC3, cv::Scalar::all(255));
    cell.copyTo(sheet(cv::Rect({i % columns * cell.cols, i / columns * cell.rows}, cell.size())));
  }
  return sheet;
}

}  // namespace arsl
