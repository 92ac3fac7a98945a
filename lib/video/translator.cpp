#include "video/translator.h"

#include <opencv2/imgproc.hpp>

#include "imaging/draw_text.h"
#include "imaging/resize.h"
#include "video/pixels.h"

namespace arsl {
namespace {

constexpr int least_shown_side = 480;  // room for legible text

void draw_hand_box(cv::Mat& picture, const Box& box, const std::string& caption, int font_size) {
  const cv::Scalar green(40, 200, 90);
  const cv::Rect pixels = pixels_in(box, picture.size());
  cv::rectangle(picture, pixels, green, 2);
  const cv::Size size = measure_text(caption, font_size) + cv::Size(font_size, 0);
  const cv::Rect tag({std::min(pixels.x, picture.cols - size.width), std::max(pixels.y - size.height, 0)},
                     size);
  cv::rectangle(picture, tag, green, cv::FILLED);
  draw_text(picture, caption, tag, {.size = font_size});
}

// Shaping all of a long text for every frame would make each slower than the last.
std::string last_words(const std::string& text) {
  constexpr size_t most_bytes = 300;
  size_t start = text.size() - std::min(text.size(), most_bytes);
  while (start < text.size() && (text[start] & 0xC0) == 0x80) ++start;  // inside a character
  return text.substr(start);
}

void draw_subtitle(cv::Mat& picture, const std::string& text, int font_size) {
  const int height = std::min(2 * font_size, picture.rows);
  const cv::Rect band(0, picture.rows - height, picture.cols, height);
  picture(band) *= 0.3;
  draw_text(picture, last_words(text), band,
            {.size = font_size, .colour = cv::Scalar::all(255), .keep_end = true});
}

}  // namespace

Translator::Translator(FrameSource& frames, SignReader& reader, const std::vector<Class>& classes,
                       const SpellerOptions& options)
    : frames_(frames), reader_(reader), classes_(classes), speller_(classes, options) {}

// What a look saw is taken to last until the next.
bool Translator::advance() {
  constexpr double rounding = 0.02;  // of a look's interval, for times kept in milliseconds
  const std::optional<double> time = frames_.advance();
  picture_.release();
  time_ = time.value_or(frames_.end());
  looked_ = time && time_ * looks_a_second + rounding >= next_look_;
  if (looked_ || !time) speller_.observe(look_.probabilities, time_);
  if (looked_) {
    next_look_ = std::floor(time_ * looks_a_second + rounding) + 1;
    picture_ = frames_.picture();
    look_ = reader_.look(picture_, time_);
  }
  return time.has_value();
}

cv::Mat Translator::annotated() {
  if (picture_.empty()) picture_ = frames_.picture();
  const int side = std::max({picture_.cols, picture_.rows, least_shown_side});
  cv::Mat shown = resized(picture_, with_longer_side(picture_.size(), side)).clone();
  if (!look_.probabilities.empty()) {
    const int label = argmax(look_.probabilities);
    const std::string caption =
        fmt::format("{}  {:.2f}", written_form(classes_[label]), look_.probabilities[label]);
    draw_hand_box(shown, look_.box, caption, side / 30);
  }
  draw_subtitle(shown, speller_.text(), side / 22);
  return shown;
}

}  // namespace arsl
