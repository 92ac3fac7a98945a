// The splits that keep groups of pictures whole. Other folders use make_split.
#pragma once

#include "data/groups.h"
#include "data/split.h"

namespace arsl {

// As near to the `blocked` split with the same options as whole bursts and chains of near-duplicates allow.
Split distinct_split(const ScannedDataset& dataset, const Split& blocked, const SplitOptions& options);

// Holds out the last signers, in parts about as large as `blocked` has, or those of one fold. With only one
// signer left to train on, nothing validates.
Split signer_split(const Dataset& dataset, const Split& blocked, const SplitOptions& options);

// Validates on the last signers, who have about that many pictures, and trains on the others.
Split validating_signers(const Dataset& dataset, size_t pictures);

}  // namespace arsl
