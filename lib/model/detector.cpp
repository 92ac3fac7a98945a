#include "model/detector.h"

#include "detect/detections.h"
#include "detect/letterbox.h"
#include "imaging/decode.h"
#include "model/batch_source.h"

namespace arsl {
namespace {

const Classifier& network_of(const Model& model) {
  if (model.task != ModelTask::detect)
    reject("the model is a classifier, which finds no boxes; train one with task=detect");
  return model.members.front();
}

// Returns the picture's own size.
cv::Size letterbox_into(std::span<uint8_t> rgb, const cv::Mat& picture, const PrepareOptions& options) {
  std::copy_n(prepare(picture, options).picture.data, rgb.size(), rgb.data());
  return picture.size();
}

}  // namespace

Detector::Detector(const Model& model, const PredictorOptions& options)
    : prepare_(network_of(model).prepare),
      nms_iou_(static_cast<float>(model.nms_iou)),
      engine_(engine_for(network_of(model), options)) {}

std::vector<std::vector<LabelledBox>> Detector::detect(std::span<const fs::path> files, float confidence,
                                                       Progress* progress) {
  std::vector<cv::Size> sizes(files.size());
  const auto read = [&](size_t index, std::span<uint8_t> rgb) {
    sizes[index] = letterbox_into(rgb, read_picture(files[index], decode_size(prepare_)), prepare_);
  };
  return detect({files.size(), read}, sizes, confidence, progress);
}

std::vector<LabelledBox> Detector::detect(const cv::Mat& picture, float confidence) {
  const auto read = [&](size_t /*index*/, std::span<uint8_t> rgb) { letterbox_into(rgb, picture, prepare_); };
  return detect({1, read}, std::array{picture.size()}, confidence).front();
}

std::vector<std::vector<LabelledBox>> Detector::detect(const Pictures& letterboxed,
                                                       std::span<const cv::Size> sizes, float confidence,
                                                       Progress* progress) {
  std::vector<std::vector<LabelledBox>> boxes;
  run_in_pieces(*engine_, letterboxed, progress, [&](const std::vector<Tensor>& maps) {
    for (size_t row = 0; row < maps.front().rows(); ++row) {
      const cv::Size size = sizes[boxes.size()];
      const Box place = letterbox(size.width, size.height, prepare_.size);
      boxes.push_back(find_boxes(maps, row, place, {confidence, nms_iou_}));
    }
  });
  return boxes;
}

}  // namespace arsl
