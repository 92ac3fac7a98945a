// Pictures that several networks read, decoded once for them all.
#pragma once

#include <atomic>

#include "data/scan.h"
#include "engine/engine.h"
#include "imaging/prepare.h"

namespace arsl {

// A picture is decoded, and prepared in every way, when it is first read. So a GPU need not wait for the
// whole batch, and no photo is kept at its full size.
class PictureBatch {
 public:
  // The samples are in rising order. The arguments must outlive the batch.
  PictureBatch(const ScannedDataset& dataset, std::span<const size_t> samples,
               std::span<const PrepareOptions> preparations);

  // How many pictures a batch should hold.
  static size_t size_for(std::span<const PrepareOptions> preparations);

  // Some of its samples, under one of its preparations. One engine at a time may read them.
  Pictures pictures(std::span<const size_t> samples, const PrepareOptions& preparation);

  size_t decodings() const { return decodings_; }

 private:
  std::vector<cv::Mat> prepare_all(size_t sample);

  const ScannedDataset& dataset_;
  std::span<const size_t> samples_;
  std::span<const PrepareOptions> preparations_;
  std::vector<size_t> largest_first_;           // the preparations, by the size that they decode at
  std::vector<std::vector<cv::Mat>> prepared_;  // by picture, then by preparation
  std::atomic<size_t> decodings_ = 0;
};

// The place of a sample among others, which hold it and are in rising order.
size_t place_among(std::span<const size_t> samples, size_t sample);

}  // namespace arsl
