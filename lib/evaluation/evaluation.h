// Scores many models on many datasets, and judges the scores.
#pragma once

#include <nlohmann/json.hpp>

#include "evaluation/selection.h"
#include "evaluation/shared_networks.h"

namespace arsl {

// The least that a score may be. Those that are not set do not apply.
struct Gates {
  std::optional<double> min_accuracy;  // of classifiers
  std::optional<double> min_map50;     // of detectors
  std::optional<double> min_map50_95;
  std::optional<double> min_class_recall;
  fs::path baseline;    // an earlier evaluation.json, or its folder
  double max_drop = 0;  // from its accuracy or mAP@0.5

  bool any() const {
    return min_accuracy || min_map50 || min_map50_95 || min_class_recall || !baseline.empty();
  }
};

struct EvaluationRequest {
  std::vector<std::string> models;
  std::vector<std::string> datasets;
  // With either of these, the pictures of that part are scored outright. A split's part defaults to test.
  fs::path split;
  std::optional<Part> part;
  bool skip_bad = false;
  PredictorOptions predictor;
  Gates gates;
};

// Sorts "MODEL… DATASET…" into the request. The first is a model and the last a dataset, whatever they hold.
void sort_inputs(const std::vector<std::string>& inputs, EvaluationRequest& request);

struct Check {
  std::string name;
  std::string score;  // a JSON pointer into the scores
  double least = 0;
  double value = 0;

  bool passed() const;
};

// One model on one dataset.
struct Evaluation {
  std::string model;
  std::string dataset;
  ModelTask task = ModelTask::classify;
  std::vector<Class> classes;  // the model's
  Selection selection;
  std::string pictures_hash;
  std::vector<BadPicture> skipped;
  // For each class of the dataset, as an index into the model's, the pictures or boxes that are scored.
  std::map<int, size_t> support;
  nlohmann::json scores;    // as in metrics.json
  std::string predictions;  // CSV
  std::vector<Check> checks;

  size_t failures() const;
};

struct Evaluations {
  std::vector<std::vector<Evaluation>> by_dataset;  // then by model
  Work work;

  size_t failures() const;
};

// Whatever is wrong with the request is an InputError before any network runs. That includes a gate with
// nothing to judge.
Evaluations evaluate(const EvaluationRequest& request);

}  // namespace arsl
