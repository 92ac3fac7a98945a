#include "study/first_config.h"

#include <regex>

#include "data/drawn_boxes.h"
#include "imaging/decode.h"
#include "imaging/drawn_hands.h"
#include "study/request.h"
#include "study/sweep.h"
#include "support/support.h"

namespace arsl {
namespace {

using testing::HasSubstr;

class Init : public testing::Test {
 protected:
  void draw(int pose, int count) const {
    for (int i = 0; i < count; ++i) {
      write_file(data / std::to_string(pose) / fmt::format("{}.png", i),
                 encode_png(draw_hand(pose, 32, Random(i).derive(pose)).picture));
    }
  }

  RunConfig run_of(const std::string& yaml) const {
    return expand_sweep(read_config_file(scratch.write("config.yaml", yaml), {})).front().runs.front();
  }

  Scratch scratch;
  fs::path data = scratch / "إشارات: [1], 'a' \"b\" #2\n";
};

TEST_F(Init, FitsTheRecipeToASmallFolder) {
  draw(0, 12);
  draw(1, 12);
  const FirstConfig first = first_config(data);
  EXPECT_THAT(first.findings, HasSubstr("24 pictures in 2 classes"));
  RunConfig recipe = run_of(read_file(shipped_config("best")));
  recipe.datasets = {data};
  recipe.fit.train.epochs = 100;
  EXPECT_EQ(settings_of(run_of(first.yaml)), settings_of(recipe));
}

TEST_F(Init, NoticesUnevenClassesAndBrokenFiles) {
  draw(0, 10);
  draw(1, 30);
  write_file(data / "0/broken.jpg", "text");
  const std::string yaml = first_config(data).yaml;
  EXPECT_TRUE(run_of(yaml).fit.balance_classes);
  EXPECT_TRUE(run_of(yaml).skip_bad);
  EXPECT_THAT(yaml, HasSubstr("from 10 to 30 pictures"));
}

TEST_F(Init, ShowsEveryKeyWithADefaultThatCanBeSwitchedOn) {
  draw(0, 10);
  draw(1, 10);
  const std::string yaml = first_config(data).yaml;
  RunConfig run = run_of(yaml);
  for (const Key& key : keys_of(run)) {
    EXPECT_EQ(yaml.find(fmt::format(" {}: ", key.name)) != std::string::npos ||
                  yaml.find(fmt::format("\n{}: ", key.name)) != std::string::npos,
              key.serves(ModelTask::classify))
        << key.name;
  }
  const std::string all = std::regex_replace(yaml, std::regex("\n# ([a-z_.]+: )"), "\n$1");
  EXPECT_THAT(all, HasSubstr("\nslurm.partition: "));
  EXPECT_EQ(settings_of(run_of(all)), settings_of(run));
}

TEST_F(Init, GivesBoxesADetector) {
  draw_box_dataset(data, {.train = 8, .validation = 4, .test = 4, .classes = 2});
  const std::string yaml = first_config(data).yaml;
  EXPECT_TRUE(run_of(yaml).fit.detects());
  EXPECT_THAT(yaml, HasSubstr("its own parts"));
}

TEST_F(Init, RefusesWhatNoRunCouldUse) {
  draw(0, 10);
  draw(1, 1);
  EXPECT_THAT([&] { first_config(data); }, rejects("'1'"));
}

TEST(FindConfig, TakesAFileFirstAndThenAShippedName) {
  const Scratch scratch;
  EXPECT_EQ(find_config(scratch.write("best", "")), scratch / "best");
  EXPECT_EQ(find_config("ablations/preparation"), shipped_config("ablations/preparation"));
  EXPECT_THAT([] { find_config("best.yaml"); }, rejects("quickstart"));
}

}  // namespace
}  // namespace arsl
