#include "model/evaluate.h"

#include <set>

namespace arsl {

std::vector<int64_t> fingerprints_seen(const ScannedDataset& dataset, const std::vector<Part>& split) {
  std::set<int64_t> seen;
  for (size_t i = 0; i < dataset.hashes.size(); ++i) {
    if (split[i] != Part::test) seen.insert(static_cast<int64_t>(dataset.hashes[i]));
  }
  return {seen.begin(), seen.end()};
}

std::vector<size_t> unseen_samples(const ScannedDataset& dataset, const std::vector<int64_t>& seen) {
  std::vector<size_t> samples;
  for (size_t i = 0; i < dataset.hashes.size(); ++i) {
    if (!std::ranges::binary_search(seen, static_cast<int64_t>(dataset.hashes[i]))) samples.push_back(i);
  }
  if (samples.empty())
    reject("every picture in {} is one that the model trains or validates on", dataset.name);
  return samples;
}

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
