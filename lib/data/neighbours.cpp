#include "data/neighbours.h"

#include <algorithm>
#include <climits>
#include <numeric>
#include <utility>

namespace arsl {
namespace {

using Sketch = ThumbnailTree::Sketch;

constexpr uint32_t leaf_size = 24;
constexpr int centring_rounds = 3;
constexpr size_t deepest = 100;  // no child has much over four fifths of its parent's entries

// Compilers turn this loop into the processor's own instruction for it.
template <size_t Size>
int sum_of_differences(const std::array<uint8_t, Size>& first, const std::array<uint8_t, Size>& second) {
  int sum = 0;
  for (size_t i = 0; i < Size; ++i) sum += std::abs(first[i] - second[i]);
  return sum;
}

// Each level of a sketch stands for four, and rounding it down took at most 3 from their sum. So a measure
// can bound the distance between thumbnails by their sketches, or by a box around many.
struct Manhattan {
  static int between(const Thumbnail& first, const Thumbnail& second) {
    return sum_of_differences(first, second);
  }

  static int at_least(const Sketch& query, const Sketch& other) {
    return bound(sum_of_differences(query, other));
  }

  // A level's distances to both ends of a range add up to its width, and twice the distance to the range.
  static int at_least(const Sketch& query, const Sketch& low, const Sketch& high, int width) {
    return bound((sum_of_differences(query, low) + sum_of_differences(query, high) - width) / 2);
  }

  static int bound(int sketch_difference) {
    return 4 * sketch_difference - 3 * static_cast<int>(sizeof(Sketch));
  }
};

struct SquaredEuclidean {
  static int between(const Thumbnail& first, const Thumbnail& second) {
    int sum = 0;
    for (size_t i = 0; i < first.size(); ++i) {
      const auto step = static_cast<int16_t>(first[i] - second[i]);
      sum += step * step;
    }
    return sum;
  }

  static int at_least(const Sketch& query, const Sketch& other) { return at_least(query, other, other, 0); }

  static int at_least(const Sketch& query, const Sketch& low, const Sketch& high, int /*width*/) {
    int sum = 0;
    for (size_t i = 0; i < query.size(); ++i) {
      const uint8_t outside = std::max(query[i], low[i]) - std::min(query[i], high[i]);
      const uint8_t step = std::max<uint8_t>(outside, 1) - 1;
      sum += step * step;
    }
    return 4 * sum;
  }
};

}  // namespace

int difference(const Thumbnail& first, const Thumbnail& second) { return sum_of_differences(first, second); }

ThumbnailTree::Sketch ThumbnailTree::sketch_of(const Thumbnail& thumbnail) {
  constexpr int side = thumbnail_side / 2;
  Sketch sketch;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const uint8_t* corner = &thumbnail[2 * (y * thumbnail_side + x)];
      sketch[y * side + x] =
          (corner[0] + corner[1] + corner[thumbnail_side] + corner[thumbnail_side + 1]) / 4;
    }
  }
  return sketch;
}

ThumbnailTree::ThumbnailTree(std::span<const Thumbnail> thumbnails, std::span<const size_t> among)
    : thumbnails_(thumbnails), places_(thumbnails.size()) {
  entries_.reserve(among.size());
  for (const size_t sample : among)
    entries_.push_back({sketch_of(thumbnails[sample]), static_cast<uint32_t>(sample)});
  nodes_.push_back(node_around(0, entries_.size()));
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Node node = nodes_[i];
    if (node.shown <= leaf_size) continue;
    const uint32_t middle = divide(node.begin, node.end);
    nodes_[i].children = nodes_.size();
    nodes_.push_back(node_around(node.begin, middle));
    nodes_.push_back(node_around(middle, node.end));
  }
  for (uint32_t place = 0; place < entries_.size(); ++place) places_[entries_[place].sample] = place;
}

ThumbnailTree::Node ThumbnailTree::node_around(uint32_t begin, uint32_t end) const {
  Node node{.begin = begin, .end = end, .shown = end - begin};
  node.low.fill(UINT8_MAX);
  for (uint32_t place = begin; place < end; ++place) {
    const Sketch sketch = entries_[place].sketch;
    for (size_t i = 0; i < sketch.size(); ++i) {
      node.low[i] = std::min(node.low[i], sketch[i]);
      node.high[i] = std::max(node.high[i], sketch[i]);
    }
  }
  node.width = sum_of_differences(node.low, node.high);
  return node;
}

ThumbnailTree::Sketch ThumbnailTree::centre_of(std::span<const Entry> entries) {
  std::array<size_t, sizeof(Sketch)> sums{};
  for (const Entry& entry : entries) {
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += entry.sketch[i];
  }
  Sketch centre;
  for (size_t i = 0; i < sums.size(); ++i) centre[i] = sums[i] / entries.size();
  return centre;
}

// Parts the entries between two centres, as k-means would, so that a burst tends to stay in one box.
uint32_t ThumbnailTree::divide(uint32_t begin, uint32_t end) {
  const std::span entries = std::span(entries_).subspan(begin, end - begin);
  const auto farthest_from = [&](const Sketch& sketch) {
    return std::ranges::max(entries, {},
                            [&](const Entry& entry) { return sum_of_differences(sketch, entry.sketch); })
        .sketch;
  };
  Sketch first = farthest_from(entries.front().sketch);
  Sketch second = farthest_from(first);
  const auto leaning = [&](const Entry& entry) {
    return sum_of_differences(first, entry.sketch) - sum_of_differences(second, entry.sketch);
  };
  size_t count = 0;
  for (int round = 0; round < centring_rounds; ++round) {
    const size_t nearer =
        std::ranges::partition(entries, [](int lean) { return lean < 0; }, leaning).begin() - entries.begin();
    count = std::clamp(nearer, entries.size() / 5, entries.size() - entries.size() / 5);
    if (count != nearer) std::ranges::nth_element(entries, entries.begin() + count, {}, leaning);
    first = centre_of(entries.first(count));
    second = centre_of(entries.subspan(count));
  }
  return begin + count;
}

template <typename Measure, typename Visit>
void ThumbnailTree::search(const Thumbnail& query, int limit, Visit visit) const {
  const Sketch sketch = sketch_of(query);
  std::array<std::pair<int, uint32_t>, deepest> waiting{};  // bounds and nodes, the next one last
  for (size_t count = 1; count > 0 && limit > 0;) {
    const auto [bound, index] = waiting[--count];
    if (bound >= limit) continue;
    const Node& node = nodes_[index];
    if (node.children != 0) {
      for (const uint32_t child : {node.children, node.children + 1}) {
        const Node& box = nodes_[child];
        waiting[count++] = {
            box.shown == 0 ? INT_MAX : Measure::at_least(sketch, box.low, box.high, box.width), child};
      }
      if (waiting[count - 1].first > waiting[count - 2].first)
        std::swap(waiting[count - 1], waiting[count - 2]);
      continue;
    }
    for (const Entry& entry : std::span(entries_).subspan(node.begin, node.end - node.begin)) {
      if (Measure::at_least(sketch, entry.sketch) >= limit || entry.hidden) continue;
      const int found = Measure::between(query, thumbnails_[entry.sample]);
      if (found < limit) limit = visit(entry.sample, found);
    }
  }
}

std::optional<size_t> ThumbnailTree::any_near_duplicate(const Thumbnail& query) const {
  std::optional<size_t> found;
  search<Manhattan>(query, near_duplicate_limit, [&](size_t sample, int) {
    found = sample;
    return 0;
  });
  return found;
}

std::vector<size_t> ThumbnailTree::near_duplicates(const Thumbnail& query) const {
  std::vector<size_t> found;
  search<Manhattan>(query, near_duplicate_limit, [&](size_t sample, int) {
    found.push_back(sample);
    return near_duplicate_limit;
  });
  return found;
}

size_t ThumbnailTree::nearest(const Thumbnail& query) const {
  std::pair<int, size_t> best{INT_MAX, 0};
  search<SquaredEuclidean>(query, INT_MAX, [&](size_t sample, int found) {
    best = std::min(best, {found, sample});
    return best.first + 1;
  });
  return best.second;
}

void ThumbnailTree::set_hidden(size_t sample, bool hidden) {
  const uint32_t place = places_[sample];
  if (std::exchange(entries_[place].hidden, hidden) == hidden) return;
  for (Node* node = nodes_.data();;) {
    node->shown += hidden ? -1 : 1;
    if (node->children == 0) return;
    node = &nodes_[node->children];
    if (place >= node->end) ++node;
  }
}

std::vector<size_t> all_samples(const Dataset& dataset) {
  std::vector<size_t> samples(dataset.samples.size());
  std::iota(samples.begin(), samples.end(), 0);
  return samples;
}

}  // namespace arsl
