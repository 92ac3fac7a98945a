#include "video/sign_reader.h"

#include <algorithm>

#include "imaging/resize.h"
#include "model/detector.h"
#include "video/hand_shape.h"
#include "video/pixels.h"
#include "video/tracker.h"

namespace arsl {
namespace {

// The surest box that is neither a face nor empty.
std::optional<Hand> hand_among(const std::vector<LabelledBox>& boxes, const cv::Mat& frame,
                               const std::vector<Box>& faces) {
  for (const LabelledBox& found : boxes) {
    if (found.confidence < confidence_to_predict) break;
    const cv::Rect pixels = pixels_in(found.box, frame.size()) & cv::Rect({}, frame.size());
    if (!pixels.empty() && !is_on_face(found.box, faces) && shows_something(frame(pixels)))
      return Hand{found.box, {}, found.confidence};
  }
  return std::nullopt;
}

class DetectorReader : public SignReader {
 public:
  DetectorReader(const Model& model, const PredictorOptions& options)
      : detector_(model, options), classes_(model.classes.size()) {}

  Look look(const cv::Mat& frame, double time) override {
    const std::vector<LabelledBox> boxes = detector_.detect(frame, least_confidence);
    const std::optional<Hand> hand = guard_.search(
        frame, time, [&](const std::vector<Box>& faces) { return hand_among(boxes, frame, faces); });
    if (!hand) return {};
    Look look{hand->box, std::vector<float>(classes_)};
    for (const LabelledBox& found : boxes) {
      float& probability = look.probabilities[found.label];
      if (iou(found.box, hand->box) > 0.5F) probability = std::max(probability, found.confidence);
    }
    return look;
  }

 private:
  static constexpr float least_confidence = 0.05F;  // so that a runner-up keeps its share of the vote

  Detector detector_;
  size_t classes_;
  FaceGuard guard_;
};

// A classifier has no class for nothing, and may be sure of a bare wall.
bool may_hold_sign(const cv::Mat& frame) {
  return stands_out(frame) || (shows_something(frame) && find_skin_hand({at_most(frame, scene_side)}));
}

// A member that finds the hand for itself needs more pixels than it keeps.
int side_for(const Model& model) {
  int side = 0;
  for (const Classifier& member : model.members)
    side = std::max(side, member.prepare.steps.empty() ? member.prepare.size : decode_size(member.prepare));
  return side;
}

Tensor classify(Predictor& predictor, std::span<const cv::Mat> pictures) {
  Verdicts verdicts = predictor.predict(pictures);
  // A majority's choice must come first, even where the members' mean prefers another.
  for (size_t i = 0; i < pictures.size(); ++i) {
    const std::span<float> row = verdicts.probabilities.row(i);
    std::swap(row[argmax(row)], row[verdicts.classes[i]]);
  }
  return std::move(verdicts.probabilities);
}

class WholeFrameReader : public SignReader {
 public:
  WholeFrameReader(const Model& model, const PredictorOptions& options) : predictor_(model, options) {}

  Look look(const cv::Mat& frame, double /*time*/) override {
    if (!may_hold_sign(frame)) return {};
    return {{0, 0, 1, 1}, classify(predictor_, std::span(&frame, 1)).values};
  }

 private:
  Predictor predictor_;
};

class CroppingReader : public SignReader {
 public:
  CroppingReader(const Model& model, const std::optional<Model>& detector, const PredictorOptions& options)
      : predictor_(model, options),
        framer_([this](std::span<const cv::Mat> pictures) { return classify(predictor_, pictures); },
                views_to_try(!detector), side_for(model)) {
    // The precision and weights that the user gave are the classifier's.
    if (detector) finder_.emplace(*detector, PredictorOptions{.engine = options.engine});
  }

  Look look(const cv::Mat& frame, double time) override {
    const std::optional<Hand> hand = find(frame, time);
    return hand ? Look{hand->box, framer_.read(frame, *hand, time)} : Look{};
  }

  std::optional<View> view() const override { return framer_.view(); }

 private:
  std::optional<Hand> find(const cv::Mat& frame, double time) {
    if (!finder_) return tracker_.track(frame, time);
    const Look found = finder_->look(frame, time);
    return found.probabilities.empty() ? std::nullopt : std::optional(Hand{found.box});
  }

  Predictor predictor_;
  Framer framer_;
  SkinTracker tracker_;
  std::optional<DetectorReader> finder_;
};

}  // namespace

std::unique_ptr<SignReader> make_sign_reader(const Model& model, const Cropping& cropping,
                                             const PredictorOptions& options) {
  if (model.task == ModelTask::detect) return std::make_unique<DetectorReader>(model, options);
  if (cropping.whole_frame) return std::make_unique<WholeFrameReader>(model, options);
  return std::make_unique<CroppingReader>(model, cropping.detector, options);
}

}  // namespace arsl
