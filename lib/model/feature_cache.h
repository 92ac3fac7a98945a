// Where features are cached, for those who only ask whether they are.
#pragma once

#include "model/features.h"

namespace arsl {

// The file that cache_features returns, whether or not it has been made.
fs::path cached_features_file(const ScannedDataset& dataset, const Extraction& extraction);

}  // namespace arsl
