#include "data/split.h"

#include "core/random.h"
#include "data/pictures.h"

namespace arsl {
namespace {

using testing::ElementsAre;

const SplitOptions blocked{.method = SplitMethod::blocked};

std::vector<size_t> sizes(const Split& split) {
  return {samples_in(split, Part::train).size(), samples_in(split, Part::validation).size(),
          samples_in(split, Part::test).size()};
}

Split random_split(const ScannedDataset& dataset, const std::string& ratio, uint64_t seed = 0) {
  return make_split(dataset, {.method = SplitMethod::random, .ratio = ratio, .seed = seed});
}

TEST(RandomSplit, GivesThePapersCounts) {
  std::vector<int> classes(14, 500);
  classes[3] += 30;
  const ScannedDataset dataset = dataset_of(classes);
  EXPECT_THAT(sizes(random_split(dataset, "80:20")), ElementsAre(4499, 1125, 1406));
  EXPECT_THAT(sizes(random_split(dataset, "70:30")), ElementsAre(4428, 493, 2109));
  EXPECT_THAT(sizes(random_split(dataset, "90:10")), ElementsAre(5694, 633, 703));
  EXPECT_THAT(sizes(random_split(dataset, "70:20:10")), ElementsAre(4921, 1406, 703));
  EXPECT_EQ(random_split(dataset, "0.8 : 0.2"), random_split(dataset, ""));
  EXPECT_NE(random_split(dataset, "", 1), random_split(dataset, ""));
}

TEST(RandomSplit, KeepsEveryClassWithinOnePictureOfItsShare) {
  Random random(1);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<int> classes(2 + random.below(12));
    for (int& size : classes) size = 30 + static_cast<int>(random.below(100));
    const ScannedDataset dataset = dataset_of(classes);
    const size_t percent = 5 + random.below(50);
    const Split split = random_split(dataset, fmt::format("{}:{}", 100 - percent, percent), trial);
    const size_t tested = sizes(split)[2];
    ASSERT_EQ(tested, (split.size() * percent + 99) / 100);
    for (const auto& members : samples_by_class(dataset)) {
      const auto count = std::ranges::count_if(members, [&](size_t i) { return split[i] == Part::test; });
      EXPECT_NEAR(count, static_cast<double>(members.size() * tested) / split.size(), 1);
    }
  }
}

TEST(RandomSplit, ARareClassReachesEveryPartWithoutChangingTheTotals) {
  const Split split = random_split(dataset_of({3, 97}), "80:20");
  EXPECT_THAT(sizes(split), ElementsAre(64, 16, 20));
  EXPECT_THAT(sizes({split.begin(), split.begin() + 3}), ElementsAre(1, 1, 1));
}

TEST(BlockedSplit, FollowsItsFormulaForEverySize) {
  for (int size = 10; size < 60; ++size) {
    const Split split = make_split(dataset_of({size, 10}), blocked);
    for (int i = 0; i < size; ++i) {
      ASSERT_EQ(split[i],
                10 * i < 8 * size ? Part::train : (10 * i < 9 * size ? Part::validation : Part::test));
    }
  }
  EXPECT_THAT(sizes(make_split(dataset_of({100, 100}), {.method = SplitMethod::blocked, .ratio = "80:20"})),
              ElementsAre(128, 32, 40));
}

TEST(BlockedSplit, GoesByTheNumberInTheNameWhateverItsPrefix) {
  ScannedDataset dataset = dataset_of({10, 10});
  dataset.samples[0].path = "c0/AIN (100).JPG";
  dataset.samples[1].path = "c0/ayn_20.jp2";
  dataset.samples[9].path = "c0/zz 1.jpg";
  const Split split = make_split(dataset, blocked);
  EXPECT_EQ(split[0], Part::test);
  EXPECT_EQ(split[1], Part::validation);
  EXPECT_EQ(split[9], Part::train);
}

TEST(BlockedSplit, GivesThePublishedCountsOnArsl2018) {
  SKIP_WITHOUT_REAL_DATA();
  const ScannedDataset dataset{open_dataset(real_data("arsl2018"))};
  EXPECT_THAT(sizes(make_split(dataset, blocked)), ElementsAre(43'252, 5'406, 5'391));
}

TEST(Folds, TestEveryPictureOnce) {
  const ScannedDataset dataset = dataset_of({23, 47, 30});
  for (const SplitMethod method : {SplitMethod::random, SplitMethod::blocked}) {
    std::vector<int> tested(100);
    for (int fold = 0; fold < 10; ++fold) {
      const Split split = make_split(dataset, {.method = method, .folds = 10, .fold = fold});
      for (const size_t sample : samples_in(split, Part::test)) ++tested[sample];
      if (method == SplitMethod::random) {
        EXPECT_THAT(sizes(split), ElementsAre(81, 9, 10));
      }
    }
    EXPECT_THAT(tested, testing::Each(1));
  }
  EXPECT_THAT(
      samples_in(make_split(dataset_of({6, 6}), {.method = SplitMethod::blocked, .folds = 3, .fold = 1}),
                 Part::test),
      ElementsAre(2, 3, 8, 9));
}

TEST(GivenSplit, ReadsBackWhatWasWritten) {
  const Scratch scratch;
  ScannedDataset dataset = dataset_of({10, 10});
  dataset.classes[0].name = "=1+1";
  dataset.samples[0].path = "=1+1/\u0627\u0654, \"x\".jpg";
  const Split split = random_split(dataset, "");
  std::string text = format_split(dataset, split);
  EXPECT_THAT(text, testing::StartsWith("path,label,part\n\"'=1+1/\u0627\u0654, \"\"x\"\".jpg\",'=1+1,"));
  std::ranges::replace(text, '/', '\\');
  const SplitOptions given{.method = SplitMethod::given, .file = scratch.write("split.csv", text)};
  dataset.samples[0].path = "=1+1/\u0623, \"x\".jpg";
  EXPECT_EQ(make_split(dataset, given), split);
  dataset.samples[0].path = "new.jpg";
  EXPECT_THAT([&] { make_split(dataset, given); }, rejects("gives no part for new.jpg"));
  scratch.write("split.csv", "path,part\na,train\na,test\n");
  EXPECT_THAT([&] { make_split(dataset, given); }, rejects("split.csv:3: a is in another part on line 2"));
}

TEST(GivenSplit, ASingleHeldOutPartTestsAndTrainingGivesTheValidation) {
  const SplitOptions given{.method = SplitMethod::given};
  ScannedDataset dataset = dataset_of({12, 10});
  EXPECT_THAT([&] { make_split(dataset, given); }, rejects("needs train/ and test/ folders"));
  for (Sample& sample : dataset.samples) sample.part = Part::train;
  EXPECT_THAT([&] { make_split(dataset, given); }, rejects("no pictures to test on"));
  for (const Part held_out : {Part::validation, Part::test}) {
    dataset.samples[0].part = dataset.samples[1].part = held_out;
    const Split split = make_split(dataset, given);
    EXPECT_THAT(samples_in(split, Part::test), ElementsAre(0, 1));
    EXPECT_THAT(samples_in(split, Part::validation), ElementsAre(11, 21));
  }
  for (size_t i = 12; i < 22; ++i) dataset.samples[i].part = Part::test;
  EXPECT_THAT([&] { make_split(dataset, given); }, rejects("'c1' has no training pictures"));
}

TEST(AnySplit, NamesAClassThatIsAloneOrTooSmall) {
  EXPECT_THAT([] { make_split(dataset_of({50}), blocked); }, rejects("only the class 'c0'"));
  EXPECT_THAT([] { make_split(dataset_of({50, 9}), blocked); }, rejects("'c1' has 9"));
  EXPECT_THAT([] { random_split(dataset_of({1, 50, 2}), ""); }, rejects("'c0' has 1, 'c2' has 2"));
  EXPECT_THAT([] { make_split(dataset_of({50, 9}), {.method = SplitMethod::blocked, .folds = 10}); },
              rejects("'c1' has 9"));
}

TEST(AnySplit, RejectsImpossibleOptions) {
  for (const char* ratio :
       {"80", "80:30", "100:0", "0:0", "110:-10", "a:b", "80:", "25:25:25:25", "nan:20"}) {
    EXPECT_THAT([&] { check({.ratio = ratio}); }, rejects(ratio));
  }
  EXPECT_THAT([] { check({.folds = 1}); }, rejects("2 or more"));
  EXPECT_THAT([] { check({.folds = 5, .fold = 5}); }, rejects("no fold 5"));
  EXPECT_THAT([] { check({.method = SplitMethod::random, .file = "split.csv"}); },
              rejects("needs the method 'given'"));
  EXPECT_THAT([] { check({.method = SplitMethod::given, .folds = 5}); }, rejects("cannot have folds"));
}

}  // namespace
}  // namespace arsl
