#include "imaging/draw_text.h"

#include <pango/pangocairo.h>

#include <memory>
#include <opencv2/core.hpp>

#include "core/error.h"

namespace arsl {
namespace {

template <typename Object, typename Release>
std::unique_ptr<Object, Release> owned(Object* object, Release release) {
  return {object, release};
}

// A file that is added takes precedence over a font of the same name. The system's fonts still supply the
// scripts that it lacks.
auto context_with_packaged_font() {
  const auto fonts = owned(pango_cairo_font_map_new(), g_object_unref);
  if (GError* error = nullptr; pango_font_map_add_font_file(fonts.get(), ARSL_FONT_FILE, &error) == FALSE) {
    fail("cannot load the packaged font: {}", owned(error, g_error_free)->message);
  }
  auto context = owned(pango_font_map_create_context(fonts.get()), g_object_unref);
  const auto options = owned(cairo_font_options_create(), cairo_font_options_destroy);
  cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_SLIGHT);
  pango_cairo_context_set_font_options(context.get(), options.get());
  return context;
}

auto lay_out(const std::string& text, int font_size) {
  thread_local const auto context = context_with_packaged_font();
  auto layout = owned(pango_layout_new(context.get()), g_object_unref);
  const auto font = owned(pango_font_description_from_string("DejaVu Sans"), pango_font_description_free);
  pango_font_description_set_absolute_size(font.get(), font_size * PANGO_SCALE);
  pango_layout_set_font_description(layout.get(), font.get());
  pango_layout_set_single_paragraph_mode(layout.get(), TRUE);
  pango_layout_set_text(layout.get(), owned(g_utf8_make_valid(text.c_str(), -1), g_free).get(), -1);
  return layout;
}

// How much of each pixel the line covers, from 0 to 255.
cv::Mat ink_of(const std::string& text, cv::Size size, const TextStyle& style) {
  const auto layout = lay_out(text, style.size);
  pango_layout_set_width(layout.get(), size.width * PANGO_SCALE);
  pango_layout_set_ellipsize(layout.get(), style.keep_end ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END);
  // Placed here, since Pango's own left and right change sides with the script.
  PangoRectangle line;
  pango_layout_get_pixel_extents(layout.get(), nullptr, &line);
  const int left = (size.width - line.width) * static_cast<int>(style.align) / 2;
  const int top = (size.height - line.height) / 2;

  const int stride = cairo_format_stride_for_width(CAIRO_FORMAT_A8, size.width);
  const cv::Mat ink = cv::Mat::zeros(size.height, stride, CV_8U);
  const auto surface =
      owned(cairo_image_surface_create_for_data(ink.data, CAIRO_FORMAT_A8, size.width, size.height, stride),
            cairo_surface_destroy);
  const auto cairo = owned(cairo_create(surface.get()), cairo_destroy);
  cairo_move_to(cairo.get(), left - line.x, top - line.y);
  pango_cairo_show_layout(cairo.get(), layout.get());
  cairo_surface_flush(surface.get());
  return ink.colRange(0, size.width);
}

}  // namespace

cv::Size measure_text(const std::string& text, int font_size) {
  cv::Size size;
  pango_layout_get_pixel_size(lay_out(text, font_size).get(), &size.width, &size.height);
  return size;
}

void draw_text(cv::Mat& picture, const std::string& text, cv::Rect area, const TextStyle& style) {
  CV_Assert(picture.depth() == CV_8U && picture.channels() <= 4);
  const cv::Rect visible = area & cv::Rect({}, picture.size());
  if (visible.empty()) return;
  const cv::Mat ink = ink_of(text, area.size(), style)(visible - area.tl());
  const int channels = picture.channels();
  for (int y = 0; y < visible.height; ++y) {
    const uint8_t* cover = ink.ptr(y);
    uint8_t* pixel = picture.ptr(visible.y + y, visible.x);
    for (int x = 0; x < visible.width; ++x, pixel += channels) {
      if (cover[x] == 0) continue;
      for (int c = 0; c < channels; ++c) {
        pixel[c] = cv::saturate_cast<uint8_t>(pixel[c] + (style.colour[c] - pixel[c]) * cover[x] / 255);
      }
    }
  }
}

}  // namespace arsl
