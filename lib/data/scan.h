// Reads every picture of a dataset before any work depends on it.
#pragma once

#include "data/dataset.h"

namespace arsl {

struct BadPicture {
  std::string path;
  std::string reason;
};

// A dataset whose every sample is known to decode.
struct ScannedDataset : Dataset {
  std::vector<uint64_t> hashes;  // of each sample's bytes
  std::string pictures_hash;     // of all those, in order
  std::string hash;              // of the pictures, their paths, labels and given parts, and the classes
  size_t bytes = 0;              // the size of all the files
  std::vector<BadPicture> skipped;
};

// Hashes every file, and decodes those that no earlier scan has proved whole. Unless `skip_bad`, unreadable
// pictures are one InputError that lists them all.
ScannedDataset scan_dataset(Dataset dataset, bool skip_bad);

// The bytes of a sample's file. It is an InputError if they are no longer those that were scanned.
std::string read_scanned(const ScannedDataset& dataset, size_t sample);

}  // namespace arsl
