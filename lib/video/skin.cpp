#include "video/skin.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "imaging/hand_region.h"
#include "imaging/resize.h"
#include "video/hand_shape.h"

namespace arsl {
namespace {

// The longer sides at which the work is done.
constexpr int frame_side = 320;
constexpr int window_side = 128;
constexpr int survey_side = 80;

constexpr size_t most_windows = 3;
constexpr float least_likeness = 0.25F;

Box shares_of(cv::Rect2f pixels, cv::Size size) {
  return {pixels.x / size.width, pixels.y / size.height, pixels.br().x / size.width,
          pixels.br().y / size.height};
}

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
  cv::cvtColor(at_most(picture, survey_side), ycrcb, cv::COLOR_RGB2YCrCb);
  Survey survey{cv::Mat_<float>(ycrcb.size()), cv::Mat_<cv::Vec3f>(ycrcb.size())};
  std::ranges::transform(ycrcb, survey.skin.begin(), [](cv::Vec3b pixel) { return skin_likeness(pixel); });
  std::ranges::transform(ycrcb, survey.colour.begin(), [](cv::Vec3b pixel) { return shade_free(pixel); });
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
    if (share < 0.006 || share > 0.7) continue;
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
std::vector<cv::Rect> windows_on_skin(const cv::Mat& frame) {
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
  cv::transform(at_most(frame, survey_side), chroma, cv::Matx<float, 2, 4>(1, -1, 0, 128, 0, -1, 1, 128));
  return cv::norm(chroma, cv::Mat(chroma.size(), chroma.type(), cv::Scalar::all(128)), cv::NORM_INF) < 6;
}

class Search {
 public:
  Search(const cv::Mat& frame, const std::vector<Box>& faces)
      : frame_(at_most(frame, frame_side)), faces_(faces), grey_(lacks_colour(frame_)) {
    frame_ = without_faces(frame_, faces, grey_);
  }

  std::optional<Hand> everywhere() const {
    const cv::Rect whole({}, frame_.size());
    if (grey_) return within(whole);
    std::vector<cv::Rect> windows = windows_on_skin(frame_);
    if (std::ranges::find(windows, whole) == windows.end()) windows.push_back(whole);
    std::optional<Hand> best;
    for (const cv::Rect window : windows) {
      std::optional<Hand> hand = within(window);
      if (hand && (!best || hand->likeness > best->likeness)) best = std::move(hand);
    }
    return best;
  }

  std::optional<Hand> around(const Box& box) const { return within(window_around(box, frame_.size(), 1.6)); }

 private:
  std::optional<Hand> within(cv::Rect window) const {
    if (std::min(window.width, window.height) < 16) return std::nullopt;
    const cv::Mat picture = resized(frame_(window), with_longer_side(window.size(), window_side));
    if (!shows_something(picture)) return std::nullopt;
    const cv::Mat mask = find_usual_hand(picture);
    if (mask.empty()) return std::nullopt;
    const float likeness = hand_likeness(picture, mask) * (grey_ ? 1 : skin_under(picture, mask));
    if (likeness < least_likeness) return std::nullopt;

    const float scale = 1.F * window.width / mask.cols;
    const cv::Rect2f bounds = cv::boundingRect(without_arm(mask));
    Hand hand{
        shares_of({bounds.tl() * scale + cv::Point2f(window.tl()), bounds.size() * scale}, frame_.size()),
        cv::Mat::zeros(frame_.size(), CV_8U), likeness};
    if (is_on_face(hand.box, faces_)) return std::nullopt;
    resized_mask(mask, window.size()).copyTo(hand.mask(window));
    return hand;
  }

  static float skin_under(const cv::Mat& picture, const cv::Mat& mask) {
    const Survey survey = survey_of(picture);
    return ramp(cv::mean(survey.skin, resized_mask(mask, survey.skin.size()))[0], 0.2F, 0.7F);
  }

  cv::Mat frame_;
  std::vector<Box> faces_;
  bool grey_;
};

}  // namespace

cv::Rect pixels_in(const Box& box, cv::Size size) {
  return {cv::Point(cvRound(box.left * size.width), cvRound(box.top * size.height)),
          cv::Point(cvRound(box.right * size.width), cvRound(box.bottom * size.height))};
}

bool is_on_face(const Box& box, const std::vector<Box>& faces) {
  return std::ranges::any_of(faces, [&](const Box& face) {
    return intersection(box, face).area() > 0.5F * std::min(box.area(), face.area());
  });
}

std::optional<Hand> find_skin_hand(const cv::Mat& frame, const std::vector<Box>& faces) {
  return Search(frame, faces).everywhere();
}

std::optional<Hand> follow_skin_hand(const cv::Mat& frame, const std::vector<Box>& faces, const Box& last) {
  return Search(frame, faces).around(last);
}

}  // namespace arsl
