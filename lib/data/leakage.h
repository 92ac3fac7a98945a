// What the parts of a split have in common: near-duplicates, recordings and signers.
#pragma once

#include <span>

#include "data/scan.h"
#include "data/split.h"

namespace arsl {

// False for features from another program, whose leakage is then unknown.
inline bool has_thumbnails(const ScannedDataset& dataset) { return !dataset.thumbnails.empty(); }

// For each query, whether one of `among` has a thumbnail that differs from its own by under 6 levels on
// average. The search is exact. Both datasets must have thumbnails.
std::vector<bool> has_near_duplicate(const ScannedDataset& dataset, std::span<const size_t> queries,
                                     std::span<const size_t> among);
std::vector<bool> has_near_duplicate(const ScannedDataset& dataset, std::span<const size_t> queries,
                                     const ScannedDataset& other, std::span<const size_t> among);

// For each sample, a number from 0 that it shares with the others of its signer or, where signers are not
// known, of its burst: similar consecutive files of a class, and their copies. Without thumbnails or
// signers, each sample is alone.
std::vector<int> recording_groups(const ScannedDataset& dataset);

// Whether every sample names its signer.
bool has_signers(const Dataset& dataset);

// Whether signers are known, and none of those tested on was trained or validated on.
bool is_signer_independent(const Dataset& dataset, const Split& split);

}  // namespace arsl
