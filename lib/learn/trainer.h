// The one training loop: epochs, schedule, weight averaging, the best epoch, early stopping and resume.
#pragma once

#include "core/files.h"
#include "learn/learner.h"

namespace arsl {

enum class Schedule { constant, cosine };
inline Names names_of(Schedule /*unused*/) { return {"constant", "cosine"}; }

struct TrainOptions {
  int epochs = 200;
  int epoch_size = 0;  // the most samples in an epoch; 0 takes them all
  int batch_size = 64;
  double lr = 0.001;
  Schedule schedule = Schedule::constant;
  double warmup = 0;     // epochs over which the rate rises from zero
  double averaging = 0;  // the half-life, in epochs, of a moving average of the weights; 0 turns it off
  int patience = 0;      // stop after this many epochs without a better one; 0 never stops early
};

struct Training {
  std::vector<size_t> samples;
  std::vector<double> chances;  // if given, samples are drawn in these proportions rather than in turn
  std::function<void(std::span<const size_t> samples, int64_t step, Batch& batch)> load_batch;
  // Must give the score and val_loss.
  std::function<Figures(const Tensors& weights)> validate;
  std::string score = "val_accuracy";  // the figure that is highest in the best epoch
  Random random{0};
  fs::path checkpoint;             // where to keep the state between epochs; empty keeps none
  double checkpoint_seconds = 20;  // the least work that is worth a checkpoint
  Progress* progress = nullptr;    // advances by epochs × samples_per_epoch in all
};

struct Trained {
  Tensors weights;  // of the epoch with the best score; the lower validation loss breaks a tie
  History history;
  int best_epoch = 0;  // from 1
  double seconds = 0;  // including the work before a resume
};

class Diverged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Resumes from the checkpoint if there is one. Throws Diverged if a loss stops being finite.
Trained train(Learner& learner, const Training& training, const TrainOptions& options);

size_t samples_per_epoch(const TrainOptions& options, size_t samples);
int64_t steps_per_epoch(const TrainOptions& options, size_t samples);

// The rate for a step, counted from 0.
double learning_rate(const TrainOptions& options, int64_t step, int64_t steps_per_epoch);

}  // namespace arsl
