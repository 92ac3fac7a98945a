#include "video/skin.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "imaging/hand_region.h"
#include "imaging/resize.h"
#include "video/hand_likeness.h"
#include "video/hand_shape.h"
#include "video/pixels.h"

namespace arsl {
namespace {

// The longer sides at which the work is done.
constexpr int window_side = 128;
constexpr int survey_side = 80;

constexpr int least_side = 16;
constexpr size_t most_windows = 3;
constexpr float sure_merit = 2;  // the search ends at a hand this good

// A square about the box, as far as the frame goes.
cv::Rect window_around(const Box& box, cv::Size size, double margin) {
  const cv::Rect inner = pixels_in(box, size);
  const int side = cvRound(margin * std::max(inner.width, inner.height));
  return cv::Rect((inner.tl() + inner.br() - cv::Point(side, side)) / 2, cv::Size(side, side)) &
         cv::Rect({}, size);
}

// How much each pixel is like skin, and its colour without shading.
struct Survey {
  cv::Mat_<float> skin;
  cv::Mat_<cv::Vec3f> colour;
};

Survey survey_of(const cv::Mat& picture) {
  cv::Mat_<cv::Vec3b> ycrcb;
  cv::cvtColor(at_most_quickly(picture, survey_side), ycrcb, cv::COLOR_RGB2YCrCb);
  Survey survey{cv::Mat_<float>(ycrcb.size()), cv::Mat_<cv::Vec3f>(ycrcb.size())};
  std::ranges::transform(ycrcb, survey.skin.begin(),
                         [](const cv::Vec3b& pixel) { return skin_likeness(pixel); });
  std::ranges::transform(ycrcb, survey.colour.begin(),
                         [](const cv::Vec3b& pixel) { return shade_free(pixel); });
  return survey;
}

struct Blob {
  Box box;
  double promise;
};

// A blob is promising if it is large, differs from what is around it and mostly keeps off the frame.
void add_blobs(std::vector<Blob>& blobs, const Survey& survey, const cv::Mat& mask) {
  cv::Mat opened;
  cv::morphologyEx(mask, opened, cv::MORPH_OPEN, cv::Mat());
  cv::Mat labels;
  cv::Mat_<int> stats;
  cv::Mat centroids;
  const int count = cv::connectedComponentsWithStats(opened, labels, stats, centroids, 4);
  for (int label = 1; label < count; ++label) {
    const double share = 1.0 * stats(label, cv::CC_STAT_AREA) / mask.total();
    if (share < least_hand_share || share > 0.7) continue;
    const cv::Mat blob = labels == label;
    cv::Mat around;
    cv::dilate(blob, around, cv::Mat(), {-1, -1}, 3);
    const double contrast =
        cv::norm(cv::mean(survey.colour, blob) - cv::mean(survey.colour, around - opened));
    const int inside = cv::countNonZero(blob(cv::Rect(1, 1, blob.cols - 2, blob.rows - 2)));
    const double opening =
        (stats(label, cv::CC_STAT_AREA) - inside) / std::sqrt(stats(label, cv::CC_STAT_AREA));
    const cv::Rect bounds(stats(label, 0), stats(label, 1), stats(label, 2), stats(label, 3));
    blobs.push_back(
        {shares_of(bounds, mask.size()), std::min(contrast, 15.0) * std::pow(std::min(share, 0.1), 0.3) *
                                             cv::mean(survey.skin, blob)[0] / (1 + opening * opening)});
  }
}

// Where to look closely: around the likeliest blobs of skin colour. Wood and skin differ in redness, or at
// least have an edge between them.
std::vector<cv::Rect> windows_on_skin(const cv::Mat& frame, const cv::Mat& changes) {
  const Survey survey = survey_of(frame);
  const cv::Mat skin = survey.skin > 0.4;
  cv::Mat redness;
  cv::extractChannel(survey.colour, redness, 1);
  cv::Mat steps;
  cv::morphologyEx(survey.colour, steps, cv::MORPH_GRADIENT, cv::Mat::ones(2, 2, CV_8U));
  cv::transform(steps, steps, cv::Matx13f(0.5, 1, 1));
  std::vector<Blob> blobs;
  for (const int least : {0, 10, 18, 28}) add_blobs(blobs, survey, skin & (redness > least));
  add_blobs(blobs, survey, skin & (steps < 9));
  std::ranges::stable_sort(blobs, std::greater<>(), &Blob::promise);
  if (!changes.empty()) {
    std::vector<Blob> moved;
    add_blobs(moved, survey, skin & resized_mask(changes, skin.size()));
    if (!moved.empty()) blobs.insert(blobs.begin(), std::ranges::max(moved, {}, &Blob::promise));
  }

  std::vector<cv::Rect> windows;
  for (const Blob& blob : blobs) {
    const cv::Rect window = window_around(blob.box, frame.size(), 1.7);
    const auto alike = [&](cv::Rect other) {
      return (window & other).area() > 0.5 * (window | other).area();
    };
    if (windows.size() < most_windows && std::ranges::none_of(windows, alike)) windows.push_back(window);
  }
  return windows;
}

void keep_skin(cv::Mat_<uint8_t> mask, const cv::Mat& frame) {
  const cv::Rect bounds = cv::boundingRect(mask);
  cv::Mat_<cv::Vec3b> ycrcb;
  cv::cvtColor(frame(bounds), ycrcb, cv::COLOR_RGB2YCrCb);
  for (int y = 0; y < bounds.height; ++y) {
    for (int x = 0; x < bounds.width; ++x) {
      uint8_t& flag = mask(bounds.y + y, bounds.x + x);
      if (flag != 0 && skin_likeness(ycrcb(y, x)) < 0.1F) flag = 0;
    }
  }
}

Box box_of(const cv::Mat& piece) {
  const cv::Rect near = surroundings(piece);
  const cv::Rect2f tight = cv::boundingRect(without_arm(piece(near))) + near.tl();
  const float room = 0.07F * std::max(tight.width, tight.height);
  const cv::Rect2f loose(tight.tl() - cv::Point2f(room, room), tight.br() + cv::Point2f(room, room));
  return intersection(shares_of(loose, piece.size()), {0, 0, 1, 1});
}

// Covers each head and neck with a colour that is not skin's.
cv::Mat without_faces(const cv::Mat& frame, const std::vector<Box>& faces, bool grey) {
  if (faces.empty()) return frame;
  cv::Mat covered = frame.clone();
  const cv::Scalar paint =
      cv::Scalar::all(cv::mean(frame)[1]) + (grey ? cv::Scalar() : cv::Scalar(-12, 0, 6));
  for (const Box& face : faces) {
    const cv::Rect2f at = pixels_in(face, frame.size());
    const cv::Point2f middle = (at.tl() + at.br()) / 2;
    cv::ellipse(covered, {middle, {1.1F * at.width, 1.5F * at.height}, 0}, paint, cv::FILLED);
    cv::ellipse(covered, {middle + cv::Point2f(0, 0.7F * at.height), {0.8F * at.width, at.height}, 0}, paint,
                cv::FILLED);
  }
  return covered;
}

// Compression and a camera's noise leave a little colour in a grey picture.
bool lacks_colour(const cv::Mat& frame) {
  cv::Mat chroma;
  cv::transform(at_most_quickly(frame, survey_side), chroma,
                cv::Matx<float, 2, 4>(1, -1, 0, 128, 0, -1, 1, 128));
  return cv::norm(chroma, cv::Mat(chroma.size(), chroma.type(), cv::Scalar::all(128)), cv::NORM_INF) < 6;
}

class Search {
 public:
  explicit Search(const SkinScene& scene)
      : scene_(scene),
        grey_(lacks_colour(scene.frame)),
        frame_(without_faces(scene.frame, scene.faces, grey_)) {}

  std::optional<Hand> everywhere() {
    if (std::min(frame_.cols, frame_.rows) < least_side) return std::nullopt;
    const cv::Rect whole({}, frame_.size());
    try_changes(whole);
    if (settled()) return best_;
    if (!grey_) {
      for (const cv::Rect window : windows_on_skin(frame_, scene_.changes)) try_colours(window);
    }
    try_colours(whole);
    return best_;
  }

  std::optional<Hand> around(const Box& box) {
    const cv::Rect window = window_around(box, frame_.size(), 1.5);
    try_changes(window);
    if (!settled()) try_colours(window);
    return best_;
  }

 private:
  bool settled() const { return best_ && best_->merit > sure_merit; }

  // What has changed, unless it is far from the colour of skin, as a sleeve or a shadow is.
  void try_changes(cv::Rect window) {
    if (scene_.changes.empty() ||
        cv::countNonZero(scene_.changes(window)) < least_hand_share * frame_.total())
      return;
    cv::Mat mask = cv::Mat::zeros(frame_.size(), CV_8U);
    scene_.changes(window).copyTo(mask(window));
    if (!grey_) keep_skin(mask, frame_);
    consider(mask);
  }

  void try_colours(cv::Rect window) {
    if (std::min(window.width, window.height) < least_side) return;
    const cv::Mat picture = at_most_quickly(frame_(window), window_side);
    if (!shows_something(picture)) return;
    const cv::Mat found = find_usual_hand(picture);
    if (found.empty()) return;
    cv::Mat mask = cv::Mat::zeros(frame_.size(), CV_8U);
    resized_mask(found, window.size()).copyTo(mask(window));
    consider(mask);
  }

  void consider(const cv::Mat& mask) {
    const Contour outline = largest_outline(mask);
    if (outline.empty() || cv::contourArea(outline) < least_hand_share * mask.total()) return;
    cv::Mat piece = cv::Mat::zeros(mask.size(), CV_8U);
    cv::fillPoly(piece, outline, 255);
    const float merit = hand_likeness(scene_.frame, piece, grey_) + merit_of_moving(piece);
    if (merit <= (best_ ? best_->merit : 0)) return;
    const Box box = box_of(piece);
    if (!is_on_face(box, scene_.faces)) best_ = Hand{box, mask & piece, merit};
  }

  // A living hand never keeps quite still, and one that has just come in has changed all that it covers.
  float merit_of_moving(const cv::Mat& piece) const {
    if (scene_.changes.empty()) return 0;
    const double moved = (cv::mean(scene_.changes, piece)[0] - cv::mean(scene_.changes, ~piece)[0]) / 255;
    return -3 + 3 * ramp(moved, 0.01F, 0.1F) + 2 * ramp(moved, 0.5F, 0.9F);
  }

  const SkinScene& scene_;
  bool grey_;
  cv::Mat frame_;
  std::optional<Hand> best_;
};

}  // namespace

bool is_on_face(const Box& box, const std::vector<Box>& faces) {
  return std::ranges::any_of(faces, [&](const Box& face) {
    return intersection(box, face).area() > 0.5F * std::min(box.area(), face.area());
  });
}

std::optional<Hand> find_skin_hand(const SkinScene& scene) { return Search(scene).everywhere(); }

std::optional<Hand> follow_skin_hand(const SkinScene& scene, const Box& last) {
  return Search(scene).around(last);
}

}  // namespace arsl
