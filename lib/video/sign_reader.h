// From one frame to the sign that it shows, by a classifier or a detector.
#pragma once

#include "model/predictor.h"
#include "video/framer.h"

namespace arsl {

struct Look {
  Box box;                           // around the hand
  std::vector<float> probabilities;  // of each class; none if there is no hand
};

// How a classifier is given its picture.
struct Cropping {
  bool whole_frame = false;
  std::optional<Model> detector;  // finds the hand in place of skin colour
};

class SignReader {
 public:
  virtual ~SignReader() = default;
  // Times must rise.
  virtual Look look(const cv::Mat& frame, double time) = 0;
  // The view that a classifier has chosen for the cropped hand.
  virtual std::optional<View> view() const { return std::nullopt; }
};

std::unique_ptr<SignReader> make_sign_reader(const Model& model, const Cropping& cropping,
                                             const PredictorOptions& options);

}  // namespace arsl
