// What fitting a classifier and fitting a detector share.
#pragma once

#include "model/fit.h"

namespace arsl {

// All but the batches and the validation.
Training training_for(const FitTask& task, const FitOptions& options);

// `kept` is the graph to predict with. Whatever it needs beyond the trained weights is the frozen backbone's.
Fitted fitted_from(const FitTask& task, Graph kept, Trained trained, size_t parameters);

Fitted fit_detector(const FitTask& task, const FitOptions& options);

}  // namespace arsl
