// A dataset's prepared pictures, in any order, without holding them all in memory.
#pragma once

#include <memory>
#include <span>

#include "data/scan.h"
#include "imaging/prepare.h"

namespace arsl {

// Pictures that are costly to prepare are made once, in parallel, into $ARSL_CACHE/prepared. A plain resize
// of small files is redone on every read. The dataset must outlive this.
class PreparedPictures {
 public:
  PreparedPictures(const ScannedDataset& dataset, const PrepareOptions& options);

  // Fills size × size × 3 bytes. Safe to call from many threads.
  void read(size_t sample, std::span<uint8_t> rgb) const;

  // How many pictures were kept whole because no hand was found.
  size_t hands_missed() const { return hands_missed_; }

 private:
  const ScannedDataset& dataset_;
  PrepareOptions options_;
  std::unique_ptr<File> store_;
  size_t hands_missed_ = 0;
};

}  // namespace arsl
