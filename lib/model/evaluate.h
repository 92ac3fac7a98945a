// Scores a model on the pictures of a dataset that it has never seen.
#pragma once

#include "data/scan.h"
#include "model/predictor.h"

namespace arsl {

struct Evaluation {
  size_t left_out = 0;  // pictures that the model trained or validated on
  std::vector<std::string> paths;
  std::vector<int> labels;  // as indices into the model's classes
  Verdicts verdicts;
};

// A class that the model does not know, or a dataset with no unseen picture, is an InputError.
Evaluation evaluate(const Model& model, const ScannedDataset& dataset, const PredictorOptions& options);

// What Model::seen holds for a model trained on this split.
std::vector<int64_t> fingerprints_seen(const ScannedDataset& dataset, const std::vector<Part>& split);

// The samples that are not among the fingerprints.
std::vector<size_t> unseen_samples(const ScannedDataset& dataset, const std::vector<int64_t>& seen);

}  // namespace arsl
