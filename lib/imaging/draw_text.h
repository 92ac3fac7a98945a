// A line of text on a picture. Arabic is joined and runs right to left, in the DejaVu Sans packaged with
// Pango.
#pragma once

#include <opencv2/core/mat.hpp>
#include <string>

namespace arsl {

enum class TextAlign { left, centre, right };

struct TextStyle {
  int size = 16;      // of the font, in pixels; a line is about 1.2 times as high
  cv::Scalar colour;  // in the picture's own order of channels; black by default
  TextAlign align = TextAlign::centre;
  bool keep_end = false;  // a line that is too long loses its beginning instead of its end
};

// The pixels that the whole line takes.
cv::Size measure_text(const std::string& text, int font_size);

// Draws plain UTF-8 over an 8-bit picture, halfway down `area` and shortened with "…" to its width. Nothing
// is drawn outside `area`, which may reach past the picture. Any thread may call this.
void draw_text(cv::Mat& picture, const std::string& text, cv::Rect area, const TextStyle& style = {});

}  // namespace arsl
