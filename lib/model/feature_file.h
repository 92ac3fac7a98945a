// Features as users keep them: F.safetensors, with each row's path and label in F.csv.
#pragma once

#include "model/features.h"

namespace arsl {

void save_features(const fs::path& file, const Tensor& values, const ScannedDataset& dataset,
                   const Extraction& extraction);

struct StoredFeatures {
  Tensor values;
  ScannedDataset dataset;  // its samples name no files
  Extraction extraction;   // its backbone is empty if another program wrote the file
};

StoredFeatures load_features(const fs::path& file);

}  // namespace arsl
