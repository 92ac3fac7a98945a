#include "video/framer.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "video/pixels.h"

namespace arsl {
namespace {

// Any one sign may happen to look clearer in the wrong view, so merit builds up over many. It also fades,
// since the light and the background change.
constexpr int first_trials = 4;
constexpr float remembered = 0.9F;
constexpr double shortest_interval = 0.95;  // seconds between trials
constexpr double longest_interval = 7.95;
constexpr float sure = 0.8F;

// Where the square leaves the picture, the picture's edge is drawn out.
cv::Mat square_from(const cv::Mat& picture, const Box& square, int side) {
  const cv::Rect wanted = pixels_in(square, picture.size());
  const cv::Rect held = wanted & cv::Rect({}, picture.size());
  if (held.empty()) return cv::Mat::zeros(side, side, picture.type());
  cv::Mat whole;
  cv::copyMakeBorder(picture(held), whole, held.y - wanted.y, wanted.br().y - held.br().y, held.x - wanted.x,
                     wanted.br().x - held.br().x, cv::BORDER_REPLICATE);
  return resized_quickly(whole, {side, side});
}

Box square_around(const Box& box, cv::Size size, double margin) {
  const auto half =
      static_cast<float>(margin * std::max(box.width() * size.width, box.height() * size.height) / 2);
  const cv::Point2f middle((box.left + box.right) / 2, (box.top + box.bottom) / 2);
  return {middle.x - half / size.width, middle.y - half / size.height, middle.x + half / size.width,
          middle.y + half / size.height};
}

cv::Mat before_plain_wall(const cv::Mat& picture, const cv::Mat& mask) {
  constexpr double wall_level = 215;
  cv::Mat hand;
  mask.convertTo(hand, CV_32F, 1.0 / 255);
  cv::Mat blended;
  cv::blendLinear(picture, cv::Mat(picture.size(), picture.type(), cv::Scalar::all(wall_level)), hand,
                  1 - hand, blended);
  return blended;
}

}  // namespace

cv::Mat take_view(const cv::Mat& frame, const Hand& hand, const View& view, int side) {
  const Box square = square_around(hand.box, frame.size(), view.margin);
  cv::Mat picture = square_from(frame, square, side);
  if (view.plain_wall) picture = before_plain_wall(picture, square_from(hand.mask, square, side));
  if (!view.grey) return picture;
  cv::Mat grey;
  cv::cvtColor(picture, grey, cv::COLOR_RGB2GRAY);
  cv::cvtColor(grey, grey, cv::COLOR_GRAY2RGB);
  return grey;
}

std::vector<View> views_to_try(bool masked) {
  std::vector<View> views;
  for (const double margin : {1.15, 0.95, 1.4}) {
    for (const bool grey : {false, true}) {
      views.push_back({margin, grey, false});
      if (masked) views.push_back({margin, grey, true});
    }
  }
  return views;
}

Framer::Framer(Classify classify, std::vector<View> views, int side)
    : classify_(std::move(classify)), views_(std::move(views)), side_(side), merits_(views_.size()) {}

std::vector<float> Framer::read(const cv::Mat& frame, const Hand& hand, double time) {
  const bool may_try = time >= next_trial_;
  if (!may_try || trials_ >= first_trials) {
    const cv::Mat picture = take_view(frame, hand, view(), side_);
    std::vector<float> probabilities = classify_(std::span(&picture, 1)).values;
    if (!may_try || std::ranges::max(probabilities) >= sure) return probabilities;
  }
  const View before = view();
  std::vector<float> probabilities = try_every_view(frame, hand);
  // A weak model is unsure in any view, so trials that change nothing come ever more rarely.
  const bool in_vain = ++trials_ >= first_trials && view() == before;
  interval_ = in_vain ? std::min(2 * interval_, longest_interval) : shortest_interval;
  next_trial_ = time + interval_;
  return probabilities;
}

std::vector<float> Framer::try_every_view(const cv::Mat& frame, const Hand& hand) {
  std::vector<cv::Mat> pictures;
  pictures.reserve(views_.size());
  for (const View& one : views_) pictures.push_back(take_view(frame, hand, one, side_));
  const Tensor probabilities = classify_(pictures);
  for (size_t i = 0; i < views_.size(); ++i)
    merits_[i] = remembered * merits_[i] + std::ranges::max(probabilities.row(i));
  const std::span<const float> best = probabilities.row(argmax(merits_));
  return {best.begin(), best.end()};
}

}  // namespace arsl
