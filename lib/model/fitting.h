// What fitting a classifier and fitting a detector share.
#pragma once

#include "model/fit.h"

namespace arsl {

// All but the batches and the validation.
Training training_for(const FitTask& task, const FitOptions& options);

// The augmentation at a step of a training on this many samples.
AugmentOptions augmentation_at(const FitOptions& options, size_t samples, int64_t step);

// The learner for a network behind a frozen part, and what pictures must pass through before they reach it.
struct Learning {
  Network ahead;
  std::unique_ptr<Learner> learner;
};

// Where LibTorch runs the frozen part, it does so inside the step, and a GPU's maps never return to the host.
Learning learning_behind(const Network& frozen, const Network& network, const Objective& objective,
                         const UpdateRule& rule, const EngineOptions& engine);

// `kept` is the graph to predict with. Whatever it needs beyond the trained weights is the frozen backbone's.
Fitted fitted_from(const FitTask& task, Graph kept, Trained trained, size_t parameters);

Fitted fit_detector(const FitTask& task, const FitOptions& options);

}  // namespace arsl
