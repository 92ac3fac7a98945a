// The files of a run that hold a row for each picture, class or epoch. None holds a time, so a repeated run
// gives the same bytes.
#pragma once

#include "runs/run_record.h"

namespace arsl {

// predictions.csv: path, label, predicted, confidence.
std::string format_predictions(const Predictions& predictions, const std::vector<Class>& classes);

// confusion.csv: a row for each true class and a column for each predicted one.
std::string format_confusion(const Confusion& confusion, const std::vector<Class>& classes);

// history.csv: `epoch`, from 1, and a column for each figure.
std::string format_history(const History& history);
History read_history(const fs::path& file);

// probabilities.safetensors: every set of predictions, the test pictures' origins, and the 2-D view of the
// codes.
void write_probabilities(const fs::path& file, const RunRecord& run);
// Fills those in. The run's classes must be set.
void read_probabilities(const fs::path& file, RunRecord& run);
// Only those, which is far less to read.
TestAnswers read_answers(const fs::path& file);

// Absolute paths, each ended by NUL, the one byte that no path holds.
std::string format_file_list(const std::vector<fs::path>& files);
std::vector<fs::path> read_file_list(const fs::path& file);

}  // namespace arsl
