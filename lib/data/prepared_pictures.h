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
  // Where a picture lies in the store. A grey one keeps one channel.
  struct Place {
    uint64_t offset : 62 = 0;
    uint64_t grey : 1 = 0;
    uint64_t hand_missed : 1 = 0;
  };
  Prepared prepare_sample(size_t sample) const;
  void write_store(const fs::path& path) const;
  bool open_store(const fs::path& path);

  const ScannedDataset& dataset_;
  PrepareOptions options_;
  std::unique_ptr<File> store_;
  std::vector<Place> places_;
  size_t hands_missed_ = 0;
};

}  // namespace arsl
