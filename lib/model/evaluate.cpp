#include "model/evaluate.h"

namespace arsl {

Evaluation evaluate(const Model& model, const ScannedDataset& dataset, const PredictorOptions& options) {
  const std::vector<int> known = match_classes(dataset.classes, model.classes);
  Evaluation evaluation;
  std::vector<fs::path> files;
  for (const size_t index : unseen_samples(dataset, model.seen)) {
    const Sample& sample = dataset.samples[index];
    files.push_back(sample.file);
    evaluation.paths.push_back(sample.path);
    evaluation.labels.push_back(known[sample.label]);
  }
  evaluation.left_out = dataset.samples.size() - files.size();
  Progress progress("Evaluating", files.size() * model.members.size());
  evaluation.verdicts = Predictor(model, options).predict(files, &progress);
  return evaluation;
}

}  // namespace arsl
