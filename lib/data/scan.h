// Reads every picture of a dataset before any work depends on it.
#pragma once

#include <array>

#include "data/dataset.h"

namespace arsl {

struct BadPicture {
  std::string path;
  std::string reason;
};

// A picture in grey, averaged over a 16×16 grid of boxes.
constexpr int thumbnail_side = 16;
using Thumbnail = std::array<uint8_t, size_t{thumbnail_side} * thumbnail_side>;

struct PictureShape {
  int width = 0;  // upright
  int height = 0;
  int channels = 0;  // 1 if every pixel is grey, else 3

  auto operator<=>(const PictureShape&) const = default;
};

// A dataset whose every sample is known to decode.
struct ScannedDataset : Dataset {
  std::vector<uint64_t> hashes;  // of each sample's bytes
  std::string pictures_hash;     // of all those, in order
  std::string hash;              // of the pictures, their paths, labels and given parts, and the classes
  size_t bytes = 0;              // the size of all the files
  std::vector<BadPicture> skipped;
  std::vector<Thumbnail> thumbnails;  // of each sample; empty for features from another program
  std::vector<PictureShape> shapes;   // of each sample; empty for stored features
};

// Hashes every file, and decodes those that no earlier scan has proved whole. Unless `skip_bad`, unreadable
// pictures are one InputError that lists them all.
ScannedDataset scan_dataset(Dataset dataset, bool skip_bad);

// As scan_dataset, but silently skips unreadable pictures, even if they are all that a class has.
ScannedDataset scan_readable(Dataset dataset);

// The bytes of a sample's file. It is an InputError if they are no longer those that were scanned.
std::string read_scanned(const ScannedDataset& dataset, size_t sample);

}  // namespace arsl
