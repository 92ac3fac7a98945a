// Cuts the hand out of a frame as a model's training pictures were cut. A model file does not say how that
// was, but a model is surest of pictures like its own, so it is shown several views and chooses.
#pragma once

#include <functional>
#include <span>

#include "core/tensor.h"
#include "video/skin.h"

namespace arsl {

struct View {
  double margin = 1;  // the square's side over the longer side of the hand's box
  bool grey = false;
  bool plain_wall = false;  // in place of whatever is behind the hand

  bool operator==(const View&) const = default;
};

// A square of `side` pixels. A plain wall needs the hand's mask.
cv::Mat take_view(const cv::Mat& frame, const Hand& hand, const View& view, int side);

// Every view that is worth trying, the plainest first.
std::vector<View> views_to_try(bool masked);

class Framer {
 public:
  // Gives a row of probabilities for each picture.
  using Classify = std::function<Tensor(std::span<const cv::Mat>)>;

  Framer(Classify classify, std::vector<View> views, int side);

  // The probabilities in the best view so far. It tries them all a few times at the start, and
  // later when the model is unsure.
  std::vector<float> read(const cv::Mat& frame, const Hand& hand, double time);

  const View& view() const { return views_[argmax(merits_)]; }

 private:
  std::vector<float> try_every_view(const cv::Mat& frame, const Hand& hand);

  Classify classify_;
  std::vector<View> views_;
  int side_;
  std::vector<float> merits_;
  int trials_ = 0;
  double interval_ = 0;
  double next_trial_ = 0;
};

}  // namespace arsl
