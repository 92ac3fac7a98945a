// What lets the splits, which think in classes of single pictures, divide a box dataset or its crops.
#pragma once

#include <functional>

#include "data/split.h"

namespace arsl {

// A box dataset whose classes are those that a split can spread over its parts. Background pictures and those
// of rare classes count as one.
ScannedDataset stratified(ScannedDataset dataset);

// As photo_groups, but only within a class, since different photos often had the same name. For where taking
// them for one would do harm.
std::vector<int> sure_photo_groups(const Dataset& dataset);

// Moves the copies of a photo that a dataset's own parts divide into the first part that has one.
void unite_photos(Split& split, const Dataset& dataset);

Dataset subset_of(const Dataset& dataset, const std::vector<size_t>& samples);

// Lets `cut` move one training sample of each photo, and moves the photo's other training samples with it.
void cut_whole_photos(Split& split, const Dataset& dataset,
                      const std::function<void(Split& parts, const Dataset& photos)>& cut);

}  // namespace arsl
