// From pictures to boxes.
#pragma once

#include "core/box.h"
#include "model/predictor.h"

namespace arsl {

// The least confidence of a box that is shown to a user, and of one that counts towards mAP.
constexpr float confidence_to_predict = 0.25F;
constexpr float confidence_to_evaluate = 0.001F;

// Each picture gives at most 100 boxes, the surest first, in shares of the upright picture and inside it.
// A label is an index into the model's classes.
class Detector {
 public:
  // A model whose task is not `detect` is an InputError.
  Detector(const Model& model, const PredictorOptions& options);

  // An unreadable file is an InputError that names it.
  std::vector<std::vector<LabelledBox>> detect(std::span<const fs::path> files, float confidence,
                                               Progress* progress = nullptr);

  // One RGB picture of any size, such as a frame of a video.
  std::vector<LabelledBox> detect(const cv::Mat& picture, float confidence);

  // Pictures that `prepare` has letterboxed with the options of the model's member. `sizes` are those of the
  // upright originals. Each is read only after its picture, so `letterboxed.read` may fill it in.
  std::vector<std::vector<LabelledBox>> detect(const Pictures& letterboxed, std::span<const cv::Size> sizes,
                                               float confidence, Progress* progress = nullptr);

 private:
  PrepareOptions prepare_;
  float nms_iou_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace arsl
