#include "imaging/sheet.h"

#include <pango/pangocairo.h>

#include <memory>
#include <opencv2/imgproc.hpp>

#include "imaging/resize.h"

namespace arsl {
namespace {

template <typename Object, typename Release>
std::unique_ptr<Object, Release> owned(Object* object, Release release) {
  return {object, release};
}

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
  cv::Mat pixels(size, CV_8UC4, cv::Scalar::all(255));
  const auto surface = owned(cairo_image_surface_create_for_data(pixels.data, CAIRO_FORMAT_RGB24, size.width,
                                                                 size.height, static_cast<int>(pixels.step)),
                             cairo_surface_destroy);
  const auto cairo = owned(cairo_create(surface.get()), cairo_destroy);
  const auto layout = owned(pango_cairo_create_layout(cairo.get()), g_object_unref);
  const auto font =
      owned(pango_font_description_from_string("DejaVu Sans 16px"), pango_font_description_free);
  pango_layout_set_font_description(layout.get(), font.get());
  pango_layout_set_width(layout.get(), size.width * PANGO_SCALE);
  pango_layout_set_alignment(layout.get(), PANGO_ALIGN_CENTER);
  pango_layout_set_ellipsize(layout.get(), PANGO_ELLIPSIZE_END);
  pango_layout_set_single_paragraph_mode(layout.get(), TRUE);
  pango_layout_set_text(layout.get(), text.c_str(), -1);
  cairo_move_to(cairo.get(), 0, 3);
  pango_cairo_show_layout(cairo.get(), layout.get());
  cairo_surface_flush(surface.get());
  cv::cvtColor(pixels, pixels, cv::COLOR_BGRA2RGB);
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
