// Which pictures of a dataset a model is scored on.
#pragma once

#include "data/scan.h"
#include "model/model.h"

namespace arsl {

struct Selection {
  std::vector<size_t> samples;  // in rising order
  // These two are left out of a whole dataset, and only counted in a named part.
  size_t seen = 0;
  size_t near_duplicates = 0;
  size_t left_out = 0;
  // Seen pictures of a named part that have no copy outside it, which shows that the model had another split.
  size_t misplaced = 0;
  // Seen pictures whose near-duplicates cannot be told, since neither model nor dataset has their thumbnails.
  size_t untraced = 0;
};

// All but the pictures that the model trained or validated on, and their near-duplicates.
Selection select_unseen(const ScannedDataset& dataset, const Model& model);

// Exactly these samples.
Selection select_named(const ScannedDataset& dataset, const Model& model, const std::vector<size_t>& samples);

// The samples that a split file puts in a part or, without a file, that the dataset itself does. It is an
// InputError if there are none, or if the file names one that the dataset lacks.
std::vector<size_t> samples_of_part(const ScannedDataset& dataset, const fs::path& split_file, Part part);

// Equal for the same pictures with the same labels, whatever their names and order.
std::string hash_of_samples(const ScannedDataset& dataset, const std::vector<size_t>& samples);

}  // namespace arsl
