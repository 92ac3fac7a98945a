#include "model/seen.h"

#include "core/random.h"
#include "evaluation/selection.h"
#include "support/support.h"

namespace arsl {
namespace {

// A random walk of thumbnails, with steps on both sides of the limit for near-duplicates, and some copies.
ScannedDataset walk(Random random, size_t count) {
  ScannedDataset dataset{{.classes = {{"a"}}}};
  Thumbnail thumbnail{};
  for (size_t i = 0; i < count; ++i) {
    const size_t reach = random.below(20);
    for (uint8_t& level : thumbnail)
      level = std::clamp<int>(level + random.below(2 * reach + 1) - reach, 0, 255);
    dataset.samples.emplace_back();
    dataset.thumbnails.push_back(thumbnail);
    dataset.hashes.push_back(hash64(bytes_of(thumbnail)));
  }
  return dataset;
}

bool are_near(const Thumbnail& a, const Thumbnail& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(),
                            [](int x, int y) { return std::abs(x - y); }) < 6 * 256;
}

TEST(Selection, LeavesOutWhatComparingEveryPairDoesFromTheModelsThumbnailsAlone) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    Random random(seed);
    const ScannedDataset all = walk(random.derive("walk"), 120);
    Split split;
    for (size_t i = 0; i < all.samples.size(); ++i) split.push_back(static_cast<Part>(random.below(3)));
    const Model model{.seen = fingerprints_seen(all, split), .seen_thumbnails = thumbnails_seen(all, split)};
    ScannedDataset tested;
    std::vector<size_t> expected;
    for (const size_t i : samples_in(split, Part::test)) {
      bool is_new = true;
      for (size_t j = 0; j < split.size(); ++j)
        is_new &= split[j] == Part::test || !are_near(all.thumbnails[i], all.thumbnails[j]);
      if (is_new) expected.push_back(tested.samples.size());
      tested.samples.emplace_back();
      tested.hashes.push_back(all.hashes[i]);
      tested.thumbnails.push_back(all.thumbnails[i]);
    }
    const Selection selection = select_unseen(tested, model);
    EXPECT_EQ(selection.samples, expected);
    EXPECT_GT(selection.near_duplicates, 0);
    EXPECT_EQ(selection.left_out, tested.samples.size() - expected.size());
  }
}

TEST(Selection, LeavesOutOtherCopiesOfASeenPhoto) {
  ScannedDataset dataset = walk(Random(0), 3);
  for (size_t i = 0; i < 3; ++i) {
    dataset.thumbnails[i].fill(100 * i);
    dataset.hashes[i] = i;
    dataset.samples[i].photo = i < 2 ? "flipped by Roboflow" : "another";
  }
  EXPECT_THAT(select_unseen(dataset, {.seen = {0}}).samples, testing::ElementsAre(2));
}

TEST(SeenThumbnails, MustBeAsManyAsTheFingerprints) {
  const ScannedDataset dataset = walk(Random(0), 10);
  const Split split(10, Part::train);
  const size_t count = fingerprints_seen(dataset, split).size();
  for (const size_t wrong : {count - 1, count + 1})
    EXPECT_THAT([&] { unpack_thumbnails(thumbnails_seen(dataset, split), wrong); },
                rejects("a thumbnail for each"));
}

}  // namespace
}  // namespace arsl
