// Features as users keep them: F.safetensors, with each row's path, label, part and signer in F.csv.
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

// The pattern is as for name_signers.
StoredFeatures load_features(const fs::path& file, const std::string& signer_pattern = "");

}  // namespace arsl
