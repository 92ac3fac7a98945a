// Trains a classifier: a head on frozen features, or a backbone together with its head.
#pragma once

#include "imaging/augment.h"
#include "learn/head.h"
#include "learn/trainer.h"
#include "model/features.h"

namespace arsl {

struct FitOptions {
  HeadOptions head;
  TrainOptions train;
  UpdateRule update;
  Loss loss = Loss::cross_entropy;
  double label_smoothing = 0;
  bool balance_classes = false;
  double reconstruction_weight = 1;
  std::string finetune_from;  // the first stage that learns; empty keeps the backbone frozen
  AugmentOptions augment;
  bool sample_by_burst = false;
  bool mirror_at_test = false;  // when fine-tuning
  uint64_t seed = 0;

  bool fine_tunes() const { return !finetune_from.empty(); }
  bool needs_pictures() const { return fine_tunes() || augment.any(); }
};

// A dataset as a classifier sees it.
struct Examples {
  const Tensor* features = nullptr;            // unless fine-tuning
  const PreparedPictures* pictures = nullptr;  // if the options need pictures
};

struct FitTask {
  const ScannedDataset& dataset;
  const Split& split;
  const Extraction& extraction;
  Examples examples;
  fs::path checkpoint;
  Progress* progress = nullptr;
  const Model* teacher = nullptr;  // when fine-tuning; its members must prepare pictures as this run does
};

struct Fitted {
  Classifier classifier;
  History history;
  int best_epoch = 0;
  double seconds = 0;
  size_t parameters = 0;  // with an autoencoder's decoder
  // The head's outputs for some samples of this dataset or another.
  std::function<std::vector<Tensor>(const Examples&, std::span<const size_t> samples)> outputs;
};

Fitted fit(const FitTask& task, const FitOptions& options);

}  // namespace arsl
