// What one finished run leaves in its folder, apart from config.yaml, split.csv and the model.
#pragma once

#include <map>
#include <optional>

#include "core/files.h"
#include "core/history.h"
#include "core/labels.h"
#include "core/tensor.h"
#include "metrics/classification.h"
#include "metrics/confidence.h"
#include "runs/detector_record.h"
#include "runs/trust.h"

namespace arsl {

struct Predictions {
  std::vector<std::string> paths;
  std::vector<int> labels;
  Tensor probabilities;  // [pictures, classes]
  // Usually the most probable class, but a hard vote can differ from its mean probabilities.
  std::vector<int> predicted;

  Hits hits() const { return hits_of(labels, predicted); }
  std::vector<float> confidences() const { return probabilities_of(probabilities, predicted); }
};

// From file to label: uncached, after a warm-up, and alone on the machine.
struct ClassifyTime {
  double seconds = 0;   // for the whole test set
  size_t measured = 0;  // the pictures really timed, in one call; the rest is in proportion
  std::string device;
  int batch = 0;
};

struct RunRecord {
  std::string id;
  // Every config key with its value as typed, such as "train.batch_size": "64" and "head.hidden": "[256,
  // 128]".
  std::map<std::string, std::string> settings;
  std::string dataset;
  std::vector<Class> classes;
  size_t training_pictures = 0;
  Predictions validation;
  Predictions test;
  std::optional<Predictions> other_test;  // on `test_dataset`
  std::vector<fs::path> test_files;       // where the test pictures were, for showing mistakes
  History history;                        // empty for a vote
  int best_epoch = 0;                     // from 1
  std::vector<std::string> members;       // of a vote: the ids of its runs
  size_t parameters = 0;                  // of the whole network
  std::optional<Tensor> codes;            // an autoencoder's innermost code for each test picture
  size_t hands_missed = 0;
  std::vector<std::string> notes;         // sentences that the report must show, such as skipped pictures
  std::map<std::string, double> seconds;  // by stage: prepare, extract, train
  std::optional<ClassifyTime> classify;
  // commit, versions, hardware, precision, and the hashes data, split and weights
  std::map<std::string, std::string> provenance;
  TestOrigins origins;
  double temperature = 1;  // at which every set's probabilities are given
  // By row of the test set. They are read with the run, but written by write_activation_maps.
  std::map<size_t, fs::path> activation_maps;
  // A detector's run has this in place of `validation`, `test`, `other_test`, `codes` and `temperature`.
  std::optional<DetectorRecord> detector;
};

// Writes history.csv, predictions.csv, confusion.csv, probabilities.safetensors and, last, metrics.json. A
// detector has boxes.safetensors for the probabilities, and truth.json and detections.json as well.
void write_run(const fs::path& folder, const RunRecord& run);

bool is_finished_run(const fs::path& folder);

// Throws InputError if the folder is not a finished run. Only a 2-D view of `codes` is stored and read back.
RunRecord read_run(const fs::path& folder);

// Adds PNG files, by row of the test set, to a finished run. Even with none, the run is then explained.
void write_activation_maps(const fs::path& folder, const std::map<size_t, std::string>& pngs);
bool is_explained(const fs::path& folder);

// All that a paired test needs of a run.
struct TestAnswers {
  Hits hits;
  std::vector<int> groups;
};

TestAnswers read_test_answers(const fs::path& folder);

// Larger is better: the higher validation accuracy, or at equal accuracies the lower validation loss. For a
// detector it is the validation mAP@0.5:0.95, then mAP@0.5.
using Merit = std::pair<double, double>;
inline Merit merit_of(double val_accuracy, double val_loss) { return {val_accuracy, -val_loss}; }
inline Merit merit_of(const MeanAp& validation) { return {validation.map50_95, validation.map50}; }

// What metrics.json alone tells, which is enough to compare runs.
struct RunSummary {
  RunRecord record;  // without predictions, origins, history, codes or files
  size_t validation_pictures = 0;
  double val_accuracy = 0;
  Scores test;  // without per_class or confusion, as is other_test
  std::optional<Scores> other_test;
  double val_loss = 0;
  Trust trust;  // a detector's accuracies here are mAP@0.5:0.95
  // A detector has this in place of val_accuracy, test, other_test and val_loss.
  std::optional<DetectorSummary> detector;

  Merit merit() const { return detector ? merit_of(detector->validation) : merit_of(val_accuracy, val_loss); }
};

RunSummary read_run_summary(const fs::path& folder);

// The hash of the run's split. Runs compare only where theirs are equal.
std::string split_of(const RunRecord& run);

}  // namespace arsl
