// Runs many models on one dataset, with each backbone run once for all the heads on it.
#pragma once

#include "data/scan.h"
#include "learn/learner.h"
#include "model/detector.h"

namespace arsl {

struct NamedModel {
  std::string name;
  Model model;
};

// One model's answers, a row for each sample.
struct Answers {
  Verdicts verdicts;                            // a classifier's
  std::vector<std::vector<LabelledBox>> boxes;  // a detector's
};

struct Work {
  size_t decodings = 0;
  size_t passes = 0;  // of one picture through one backbone or detector
};

class SharedNetworks {
 public:
  // The models must outlive it. One that cannot be run is an InputError that names it.
  SharedNetworks(std::span<const NamedModel> models, const PredictorOptions& options);

  // For each model, its answers on its own samples, which are in rising order and may be none.
  std::vector<Answers> answer(const ScannedDataset& dataset, const std::vector<std::vector<size_t>>& samples);

  const Work& work() const { return work_; }

 private:
  // A part that reads pictures. It has an engine or a detector.
  struct Trunk {
    Classifier identity;  // equal for the members that can share it
    std::unique_ptr<Engine> engine;
    std::unique_ptr<Detector> detector;
  };

  // What is left of one member.
  struct Head {
    size_t model;
    size_t trunk;
    Inference inference;  // empty if the trunk is the whole member
    double temperature = 1;
  };

  class Pass;

  void add_member(size_t model, const Classifier& member, const PredictorOptions& options);

  std::span<const NamedModel> models_;
  std::vector<Trunk> trunks_;
  std::vector<Head> heads_;
  Work work_;
};

}  // namespace arsl
