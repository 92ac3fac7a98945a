// Exact searches among thumbnails, without comparing every pair.
#pragma once

#include <span>

#include "data/scan.h"

namespace arsl {

// The sum of the differences in level.
int difference(const Thumbnail& first, const Thumbnail& second);

// Near-duplicates differ by less than this: 6 levels on average.
constexpr int near_duplicate_limit = 6 * thumbnail_side * thumbnail_side;

// A tree of bounding boxes around halved thumbnails, whose differences bound those of the whole ones from
// below. The thumbnails must outlive it. Many threads may search it at once.
class ThumbnailTree {
 public:
  using Sketch = std::array<uint8_t, sizeof(Thumbnail) / 4>;

  ThumbnailTree(std::span<const Thumbnail> thumbnails, std::span<const size_t> among);

  std::optional<size_t> any_near_duplicate(const Thumbnail& query) const;
  std::vector<size_t> near_duplicates(const Thumbnail& query) const;

  // By Euclidean distance, and the first of several that are equally near. The tree must not be empty.
  size_t nearest(const Thumbnail& query) const;

  // Searches pass over a hidden sample.
  void set_hidden(size_t sample, bool hidden);
  bool is_hidden(size_t sample) const { return entries_[places_[sample]].hidden; }

 private:
  struct Entry {
    Sketch sketch{};
    uint32_t sample = 0;
    bool hidden = false;
  };

  struct Node {
    Sketch low{};
    Sketch high{};
    int width = 0;  // the difference between those
    uint32_t begin = 0;
    uint32_t end = 0;
    uint32_t shown = 0;
    uint32_t children = 0;  // the first of two; 0 in a leaf
  };

  static Sketch sketch_of(const Thumbnail& thumbnail);
  Node node_around(uint32_t begin, uint32_t end) const;
  static Sketch centre_of(std::span<const Entry> entries);
  uint32_t divide(uint32_t begin, uint32_t end);

  // Calls visit(sample, distance) for those under the limit. It returns the limit from then on.
  template <typename Measure, typename Visit>
  void search(const Thumbnail& query, int limit, Visit visit) const;

  std::span<const Thumbnail> thumbnails_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> places_;  // of each sample among the entries
  std::vector<Node> nodes_;
};

// 0, 1 and so on, for a tree of everything.
std::vector<size_t> all_samples(const Dataset& dataset);

}  // namespace arsl
