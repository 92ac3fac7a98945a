// Scores a model on the pictures of a dataset that it has never seen.
#pragma once

#include "model/predictor.h"
#include "model/seen.h"

namespace arsl {

struct Evaluation {
  size_t left_out = 0;  // pictures that the model trained or validated on
  std::vector<std::string> paths;
  std::vector<int> labels;  // as indices into the model's classes
  Verdicts verdicts;
};

// A class that the model does not know, or a dataset with no unseen picture, is an InputError.
Evaluation evaluate(const Model& model, const ScannedDataset& dataset, const PredictorOptions& options);

}  // namespace arsl
