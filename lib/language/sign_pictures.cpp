#include "language/sign_pictures.h"

#include <algorithm>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <span>

#include "core/error.h"
#include "imaging/draw_text.h"
#include "imaging/resize.h"
#include "language/typical_picture.h"

namespace arsl {
namespace {

using Panel = Storyboard::Panel;
using Sign = Storyboard::Sign;

const cv::Scalar paper = cv::Scalar::all(255);
const cv::Scalar ink = cv::Scalar::all(20);
const cv::Scalar faint = cv::Scalar::all(200);
const cv::Scalar warning(176, 64, 0);

constexpr int margin = 16;
constexpr int caption_height = 44;
constexpr int name_height = 36;
constexpr int strip_side = 128;
constexpr int sign_gap = 4;
constexpr int word_gap = 40;
constexpr int row_height = caption_height + strip_side + name_height + margin;

void check_length(const Storyboard& board) {
  size_t count = 0;
  for (const Panel& panel : board.panels) count += panel.signs.size();
  if (count > most_drawn_signs) {
    reject(
        "the text takes {} signs, and a strip or an animation holds {}; write an .html page, or give it in "
        "parts",
        count, most_drawn_signs);
  }
}

// Shrinks the font until the text fits.
void draw_line(cv::Mat& canvas, const std::string& text, cv::Rect area, TextStyle style) {
  constexpr int smallest = 10;
  while (style.size > smallest && measure_text(text, style.size).width > area.width) --style.size;
  draw_text(canvas, text, area, style);
}

void draw_caption(cv::Mat& canvas, const Panel& panel, cv::Rect area) {
  draw_line(canvas, panel.caption(), area, {.size = 24, .colour = panel.mistyped.empty() ? ink : warning});
}

// The picture in `square`, and the name below it.
void draw_sign(cv::Mat& canvas, const Sign& sign, cv::Rect square) {
  if (sign.picture.empty()) {
    cv::rectangle(canvas, square, faint);
    draw_text(canvas, "؟", square, {.size = square.height / 3, .colour = faint});
  } else {
    resized(sign.picture, square.size()).copyTo(canvas(square));
  }
  draw_line(canvas, sign.name, {square.x, square.br().y, square.width, name_height},
            {.size = 22, .colour = sign.picture.empty() ? warning : ink});
}

int width_of(size_t signs) { return static_cast<int>(signs) * (strip_side + sign_gap) - sign_gap; }

// The signs of a word that share a row.
struct Run {
  const Panel* panel;
  std::span<const Sign> signs;
  int row;
  int from_right;
};

std::vector<Run> lay_out(const Storyboard& board, size_t columns) {
  std::vector<Run> runs;
  int row = 0;
  int from_right = 0;
  size_t in_row = 0;
  for (const Panel& panel : board.panels) {
    for (size_t first = 0; first < panel.signs.size(); first += columns) {
      const size_t count = std::min(columns, panel.signs.size() - first);
      if (in_row + count > columns) {
        ++row;
        from_right = 0;
        in_row = 0;
      }
      runs.push_back({&panel, std::span(panel.signs).subspan(first, count), row, from_right});
      from_right += width_of(count) + word_gap;
      in_row += count;
    }
  }
  return runs;
}

void draw_run(cv::Mat& strip, const Run& run) {
  const int right = strip.cols - margin - run.from_right;
  const int top = run.row * row_height;
  const int width = width_of(run.signs.size());
  draw_caption(strip, *run.panel, {right - width, top, width, caption_height});
  for (size_t i = 0; i < run.signs.size(); ++i) {
    const size_t place = run.panel->left_to_right ? run.signs.size() - i : i + 1;
    draw_sign(strip, run.signs[i], {right - width_of(place), top + caption_height, strip_side, strip_side});
  }
}

// A bar under the sign shows its place in the word, so that a doubled letter is seen twice.
cv::Mat draw_frame(const Panel& panel, size_t index) {
  constexpr int side = sign_picture_side;
  constexpr int bar_top = caption_height + side + name_height;
  constexpr int bar_height = 6;
  cv::Mat frame(bar_top + bar_height + margin, side + 2 * margin, CV_8UC3, paper);
  draw_caption(frame, panel, {0, 0, frame.cols, caption_height});
  draw_sign(frame, panel.signs[index], {margin, caption_height, side, side});
  const int done = static_cast<int>((index + 1) * side / panel.signs.size());
  frame(cv::Rect(margin, bar_top, side, bar_height)) = faint;
  cv::rectangle(frame,
                cv::Rect(panel.left_to_right ? margin : margin + side - done, bar_top, done, bar_height), ink,
                cv::FILLED);
  return frame;
}

}  // namespace

cv::Mat draw_strip(const Storyboard& board, int columns) {
  check_length(board);
  const std::vector<Run> runs = lay_out(board, columns);
  int width = 0;
  for (const Run& run : runs) width = std::max(width, run.from_right + width_of(run.signs.size()));
  cv::Mat strip((runs.back().row + 1) * row_height, width + 2 * margin, CV_8UC3, paper);
  for (const Run& run : runs) draw_run(strip, run);
  return strip;
}

std::string encode_animation(const Storyboard& board, double seconds_per_sign) {
  check_length(board);
  cv::Animation animation;
  for (const Panel& panel : board.panels) {
    for (size_t i = 0; i < panel.signs.size(); ++i) {
      cv::cvtColor(draw_frame(panel, i), animation.frames.emplace_back(), cv::COLOR_RGB2BGR);
      animation.durations.push_back(cvRound(seconds_per_sign * (i + 1 == panel.signs.size() ? 1500 : 1000)));
    }
  }
  // The default palette is a fixed one, with few greys.
  constexpr int no_dithering = 3;
  const std::vector<int> options{cv::IMWRITE_GIF_QUALITY, cv::IMWRITE_GIF_COLORTABLE_SIZE_256,
                                 cv::IMWRITE_GIF_DITHER, no_dithering};
  std::vector<uint8_t> bytes;
  if (!cv::imencodeanimation(".gif", animation, bytes, options)) fail("cannot encode the animation");
  return {bytes.begin(), bytes.end()};
}

}  // namespace arsl
