#include "data/leakage.h"

#include <set>

#include "core/random.h"
#include "data/groups.h"
#include "data/neighbours.h"
#include "data/pictures.h"

namespace arsl {
namespace {

using testing::Each;
using testing::ElementsAre;

Thumbnail noise(Random& random) {
  Thumbnail thumbnail;
  for (uint8_t& level : thumbnail) level = 20 + random.below(200);
  return thumbnail;
}

Thumbnail brightened(Thumbnail thumbnail, int levels) {
  for (uint8_t& level : thumbnail) level += levels;
  return thumbnail;
}

// Each class is bursts of this many equal thumbnails.
ScannedDataset bursts_of(const std::vector<int>& sizes, size_t length) {
  ScannedDataset dataset = dataset_of(sizes);
  Random random(1);
  for (const auto& files : samples_by_class(dataset)) {
    for (size_t i = 0; i < files.size(); ++i)
      dataset.thumbnails.push_back(i % length == 0 ? noise(random) : dataset.thumbnails.back());
  }
  return dataset;
}

// Shifts of a few scenes' brightness, on which the tree's bound is at its tightest, near the limit.
ScannedDataset crowded(int size, Random random) {
  ScannedDataset dataset = dataset_of({size / 2, size / 2});
  std::vector<Thumbnail> scenes(size / 5);
  for (Thumbnail& scene : scenes) scene = noise(random);
  for (int i = 0; i < size; ++i) {
    Thumbnail& thumbnail =
        dataset.thumbnails.emplace_back(brightened(scenes[random.below(scenes.size())], 6 * random.below(4)));
    for (int j = 0; j < 4; ++j) thumbnail[random.below(thumbnail.size())] += 1;
  }
  return dataset;
}

size_t leaks(const ScannedDataset& dataset, const Split& split, Part part, Part from = Part::train) {
  const std::vector<bool> found =
      has_near_duplicate(dataset, samples_in(split, part), samples_in(split, from));
  return std::count(found.begin(), found.end(), true);
}

std::set<std::string> signers_in(const Dataset& dataset, const Split& split, Part part) {
  std::set<std::string> signers;
  for (const size_t sample : samples_in(split, part)) signers.insert(dataset.samples[sample].signer);
  return signers;
}

ScannedDataset signed_by(int signers) {
  ScannedDataset dataset = dataset_of({3 * signers, 3 * signers});
  for (size_t i = 0; i < dataset.samples.size(); ++i)
    dataset.samples[i].signer = fmt::format("p{}", 1 + i % signers);
  return dataset;
}

TEST(NearDuplicates, DifferByUnderSixLevels) {
  ScannedDataset dataset = bursts_of({3}, 3);
  dataset.thumbnails[1] = dataset.thumbnails[2] = brightened(dataset.thumbnails[0], 6);
  dataset.thumbnails[2][0] -= 1;
  const std::vector<size_t> first{0};
  EXPECT_THAT(has_near_duplicate(dataset, std::vector<size_t>{1, 2}, first), ElementsAre(false, true));
  EXPECT_THAT(has_near_duplicate(dataset, first, {}), ElementsAre(false));
}

TEST(ThumbnailTree, FindsWhatComparingEveryPairFinds) {
  const ScannedDataset dataset = crowded(600, Random(2));
  std::vector<size_t> among = all_samples(dataset);
  among.resize(400);
  ThumbnailTree tree(dataset.thumbnails, among);
  for (size_t i = 0; i < 100; ++i) tree.set_hidden(i, true);
  for (size_t i = 50; i < 100; ++i) tree.set_hidden(i, false);
  for (const Thumbnail& query : dataset.thumbnails) {
    std::vector<size_t> near;
    std::pair<double, size_t> nearest{1e9, 0};
    for (size_t i = 50; i < among.size(); ++i) {
      const double mean = cv::norm(query, dataset.thumbnails[i], cv::NORM_L1) / query.size();
      if (mean < 6) near.push_back(i);
      nearest = std::min(nearest, {cv::norm(query, dataset.thumbnails[i], cv::NORM_L2SQR), i});
    }
    ASSERT_THAT(tree.near_duplicates(query), testing::UnorderedElementsAreArray(near));
    ASSERT_EQ(tree.any_near_duplicate(query).has_value(), !near.empty());
    ASSERT_EQ(tree.nearest(query), nearest.second);
  }
}

TEST(NearDuplicates, AKeptSearchServesOnlyTheSameThumbnails) {
  const Scratch scratch;
  ScannedDataset dataset = bursts_of({4000}, 100);
  const std::vector<int> groups = near_duplicate_groups(dataset);
  EXPECT_EQ(members_of(groups).size(), 40);
  EXPECT_EQ(near_duplicate_groups(dataset), groups);
  dataset.thumbnails[0] = {};
  EXPECT_EQ(members_of(near_duplicate_groups(dataset)).size(), 41);
}

TEST(RecordingGroups, AreSignersOrElseBurstsWithTheirCopies) {
  ScannedDataset dataset = bursts_of({4, 2}, 2);
  dataset.thumbnails[1] = brightened(dataset.thumbnails[0], 11);
  EXPECT_THAT(recording_groups(dataset), ElementsAre(0, 0, 1, 1, 2, 2));
  dataset.hashes = {1, 2, 3, 4, 5, 1};
  EXPECT_THAT(recording_groups(dataset), ElementsAre(0, 0, 1, 1, 0, 0));
  dataset.thumbnails[3] = brightened(dataset.thumbnails[2], 11);  // with no repeat, these are photos
  EXPECT_THAT(burst_groups(dataset), ElementsAre(0, 1, 2, 3, 4, 4));
  EXPECT_THAT(recording_groups(dataset_of({2, 1})), ElementsAre(0, 1, 2));
  EXPECT_THAT(recording_groups(signed_by(1)), Each(0));
}

TEST(DistinctSplit, IsTheBlockedOneWhereNothingRepeatsOrNothingIsKnown) {
  const ScannedDataset dataset = bursts_of({57, 100, 10}, 1);
  for (const char* ratio : {"", "80:20", "70:20:10"}) {
    const Split blocked = make_split(dataset, {.method = SplitMethod::blocked, .ratio = ratio});
    EXPECT_EQ(make_split(dataset, {.ratio = ratio}), blocked);
    EXPECT_EQ(make_split(dataset_of({57, 100, 10}), {.ratio = ratio}), blocked);
  }
  EXPECT_EQ(method_used(dataset_of({10, 10}), {}), SplitMethod::blocked);
}

TEST(DistinctSplit, KeepsEveryPartApartAndEveryClassNearItsShare) {
  for (int seed = 0; seed < 10; ++seed) {
    const ScannedDataset dataset = crowded(400, Random(seed));
    const Split split = make_split(dataset, {});
    EXPECT_EQ(leaks(dataset, split, Part::test) + leaks(dataset, split, Part::validation) +
                  leaks(dataset, split, Part::test, Part::validation),
              0);
    for (const auto& files : samples_by_class(dataset))
      EXPECT_NEAR(std::ranges::count(files, Part::test, [&](size_t i) { return split[i]; }), 20, 5);
  }
}

TEST(DistinctSplit, FoldsTestEveryPictureOnceWithoutLeaks) {
  const ScannedDataset dataset = bursts_of({70, 95}, 7);
  std::vector<int> tested(dataset.samples.size());
  for (int fold = 0; fold < 5; ++fold) {
    const Split split = make_split(dataset, {.folds = 5, .fold = fold});
    for (const size_t sample : samples_in(split, Part::test)) ++tested[sample];
    EXPECT_NEAR(samples_in(split, Part::test).size(), 33, 7);
    EXPECT_EQ(leaks(dataset, split, Part::test) + leaks(dataset, split, Part::validation), 0);
  }
  EXPECT_THAT(tested, Each(1));
}

TEST(DistinctSplit, GivesEachPartOneOfThreeBurstsAndCutsOnlyAClassWithFewer) {
  const Split split = make_split(bursts_of({60, 20}, 20), {});
  EXPECT_EQ(samples_in(split, Part::test).front(), 40);
  EXPECT_EQ(samples_in(split, Part::test).size(), 22);
  EXPECT_EQ(samples_in(split, Part::validation).size(), 22);
  EXPECT_EQ(samples_in(make_split(bursts_of({3, 3}, 1), {}), Part::test).size(), 2);
  EXPECT_THAT([] { make_split(bursts_of({30, 2}, 1), {}); }, rejects("'c1' has 2"));
}

TEST(DistinctSplit, KeepsADatasetsOwnPartsUnlessAskedForARatio) {
  ScannedDataset dataset = bursts_of({20, 20}, 1);
  for (size_t i = 0; i < 40; ++i) dataset.samples[i].part = i % 20 == 0 ? Part::test : Part::train;
  EXPECT_THAT(samples_in(make_split(dataset, {}), Part::test), ElementsAre(0, 20));
  EXPECT_EQ(samples_in(make_split(dataset, {.ratio = "80:20"}), Part::test).size(), 8);
}

TEST(GroupedSplit, HoldsOutTheLastSignersAndIsTheDefault) {
  const ScannedDataset dataset = signed_by(20);
  const Split split = make_split(dataset, {.method = SplitMethod::grouped});
  EXPECT_THAT(signers_in(dataset, split, Part::test), ElementsAre("p19", "p20"));
  EXPECT_THAT(signers_in(dataset, split, Part::validation), ElementsAre("p17", "p18"));
  EXPECT_EQ(make_split(dataset, {}), split);
  EXPECT_TRUE(is_signer_independent(dataset, split));
  EXPECT_FALSE(is_signer_independent(dataset, make_split(dataset, {.method = SplitMethod::random})));
  EXPECT_FALSE(is_signer_independent(dataset_of({60, 60}), split));
  EXPECT_EQ(signers_in(dataset, make_split(dataset, {.folds = 4, .fold = 1}), Part::test).size(), 5);
}

TEST(GroupedSplit, TrainsOnTheOnlySignerOfAClassAndNamesWhatItLacks) {
  ScannedDataset dataset = signed_by(4);
  for (Sample& sample : std::span(dataset.samples).last(12)) sample.signer = "p4";
  EXPECT_THAT(signers_in(dataset, make_split(dataset, {}), Part::test), ElementsAre("p3"));
  EXPECT_THAT([&] { make_split(dataset, {.folds = 4, .fold = 3}); }, rejects("'c1' has no training"));
  EXPECT_THAT([&] { make_split(dataset, {.folds = 5}); }, rejects("needs 5 signers"));
  dataset.samples[1].signer = "";
  EXPECT_THAT([&] { make_split(dataset, {.method = SplitMethod::grouped}); },
              rejects("no signer for c0/1.jpg"));
}

TEST(LeaveOneSignerOut, TestsEachSignerAlone) {
  for (const int signers : {2, 5}) {
    const ScannedDataset dataset = signed_by(signers);
    SplitOptions options{.method = SplitMethod::leave_one_signer_out};
    for (; options.fold < signers; ++options.fold) {
      const Split split = make_split(dataset, options);
      EXPECT_THAT(signers_in(dataset, split, Part::test), ElementsAre(fmt::format("p{}", options.fold + 1)));
      EXPECT_TRUE(is_signer_independent(dataset, split));
    }
    EXPECT_THAT([&] { make_split(dataset, options); }, rejects("there is no fold"));
  }
}

TEST(SignerPattern, TakesItsFirstGroupFromTheFilesName) {
  Dataset dataset = dataset_of({1});
  dataset.samples[0].path = "7_x/سارة_16_F_taa_6.jpg";
  EXPECT_EQ(name_signers(dataset, "^([^_]+)_").samples[0].signer, "سارة");
  EXPECT_EQ(name_signers(dataset, R"(\d+)").samples[0].signer, "16");
  EXPECT_THAT([&] { name_signers(dataset, "^(z)"); }, rejects("finds no signer in 7_x/"));
  EXPECT_THAT([&] { name_signers(dataset, "(("); }, rejects("not a regular expression"));
  EXPECT_THAT([&] { name_signers(dataset, "^."); }, rejects("cuts a letter"));
}

}  // namespace
}  // namespace arsl
