#include "video/speller.h"

#include "core/random.h"
#include "support/support.h"

namespace arsl {
namespace {

using Probabilities = std::vector<float>;

const std::vector<Class> classes{{"aleff", "أ"}, {"bb", "ب"}, {"Z", ""}, {"thanks", ""}};
const Probabilities nobody;
const Probabilities aleff{0.9F, 0.04F, 0.03F, 0.03F};
const Probabilities baa{0.04F, 0.9F, 0.03F, 0.03F};
const Probabilities zed{0.04F, 0.03F, 0.9F, 0.03F};
const Probabilities thanks{0.04F, 0.03F, 0.03F, 0.9F};
const Probabilities unsure{0.03F, 0.35F, 0.31F, 0.31F};

struct Stretch {
  Probabilities seen;
  double seconds;
};

Speller spell(const std::vector<Stretch>& stretches, double rate = 10) {
  Speller speller(classes, {});
  double end = 0;
  int frame = 0;
  for (const Stretch& stretch : stretches) {
    end += stretch.seconds;
    while (frame / rate < end - 1e-9) speller.observe(stretch.seen, ++frame / rate);
  }
  return speller;
}

TEST(Speller, AHeldSignIsOneLetterWithItsTimes) {
  const Speller speller = spell({{nobody, 2}, {aleff, 5}, {nobody, 2}});
  EXPECT_EQ(speller.text(), "ا");
  ASSERT_EQ(speller.signs().size(), 1);
  EXPECT_NEAR(speller.signs()[0].start, 2, 1e-6);
  EXPECT_NEAR(speller.signs()[0].end, 7, 1e-6);
  EXPECT_NEAR(speller.signs()[0].confidence, 0.9, 1e-6);
}

TEST(Speller, ARepeatNeedsARelease) {
  EXPECT_EQ(spell({{baa, 1}, {nobody, 0.1}, {baa, 1}}).text(), "ب");
  EXPECT_EQ(spell({{baa, 1}, {zed, 0.2}, {baa, 1}}).text(), "ب");
  EXPECT_EQ(spell({{baa, 1}, {nobody, 0.2}, {baa, 1}}).text(), "بب");
  EXPECT_EQ(spell({{aleff, 1}, {unsure, 0.5}, {aleff, 1}}).text(), "اا");
}

TEST(Speller, ADifferentSignNeedsNoGapButAPassingShapeIsNoSign) {
  EXPECT_EQ(spell({{baa, 0.5}, {aleff, 0.5}, {zed, 0.2}, {baa, 0.5}}).text(), "باب");
}

TEST(Speller, WaveringBetweenTwoLettersWritesOne) {
  const Probabilities first{0.6F, 0.4F, 0, 0};
  const Probabilities second{0.3F, 0.7F, 0, 0};
  EXPECT_EQ(spell({{first, 0.5}, {second, 0.5}, {first, 0.5}}).text(), "ا");
}

TEST(Speller, UnsureAndEmptyFramesWriteNothing) { EXPECT_EQ(spell({{unsure, 3}, {nobody, 3}}).text(), ""); }

TEST(Speller, APauseIsOneSpaceBetweenWords) {
  const Speller speller = spell({{nobody, 3}, {baa, 1}, {nobody, 0.9}, {baa, 1}, {nobody, 9}, {zed, 1}});
  EXPECT_EQ(speller.text(), "بب Z");
  EXPECT_EQ(speller.text().substr(0, speller.finished()), "بب");
}

TEST(Speller, ASignForAWordStandsApart) {
  EXPECT_EQ(spell({{baa, 1}, {thanks, 1}, {baa, 1}}).text(), "ب thanks ب");
}

TEST(Speller, OneFrameASecondIsEnough) {
  EXPECT_EQ(spell({{baa, 1}, {aleff, 1}, {baa, 1}}, 1).text(), "باب");
}

TEST(Speller, TheFrameRateDoesNotChangeTheText) {
  const std::vector<std::pair<Probabilities, std::string>> signs{{aleff, "ا"}, {baa, "ب"}, {zed, "Z"}};
  for (int seed = 0; seed < 30; ++seed) {
    Random random(seed);
    std::vector<Stretch> stretches;
    std::string expected;
    for (int i = 0; i < 12; ++i) {
      const bool pause = i > 0 && random.chance(0.3);
      const auto& [seen, letter] = signs[random.below(signs.size())];
      stretches.push_back({nobody, pause ? random.uniform(1.2, 3) : random.uniform(0.25, 0.8)});
      stretches.push_back({seen, random.uniform(0.45, 2)});
      expected += (pause ? " " : "") + letter;
    }
    for (const double rate : {10.0, 15.0, 29.97, 120.0})
      EXPECT_EQ(spell(stretches, rate).text(), expected) << rate;
  }
}

}  // namespace
}  // namespace arsl
