// Divides a dataset into training, validation and test pictures.
#pragma once

#include "data/scan.h"

namespace arsl {

enum class SplitMethod { distinct, grouped, leave_one_signer_out, blocked, random, given };
inline Names names_of(SplitMethod /*unused*/) {
  return {"distinct", "grouped", "leave_one_signer_out", "blocked", "random", "given"};
}

struct SplitOptions {
  SplitMethod method = SplitMethod::distinct;
  std::string ratio;  // "80:20" or "70:20:10"; empty is 80:20 for random, else 80:10:10
  uint64_t seed = 0;
  std::string file;            // given: a split CSV; empty takes the dataset's own parts
  int folds = 0;               // k-fold: each fold in turn is the test part, and 10% of the rest validates
  int fold = 0;                // which of them, from 0
  std::string signer_pattern;  // for name_signers, which whoever opens the dataset calls
};

// Throws InputError for options that no dataset could satisfy.
void check(const SplitOptions& options);

// The part of each sample.
using Split = std::vector<Part>;

// Stratified. A single class, or one too small to reach every part, is an InputError that names it.
Split make_split(const ScannedDataset& dataset, const SplitOptions& options);

// The method that make_split follows. `distinct` gives way to the dataset's own parts, then to its signers,
// and is `blocked` without thumbnails.
SplitMethod method_used(const ScannedDataset& dataset, const SplitOptions& options);

// The samples in one part, in dataset order.
std::vector<size_t> samples_in(const Split& split, Part part);

// Columns path, label, part.
std::string format_split(const Dataset& dataset, const Split& split);

}  // namespace arsl
