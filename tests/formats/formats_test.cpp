// Each archive here was written by a released arsl, from drawn hands and random weights, and never changes.
// It holds the pictures, their features, a results folder, and under answers/ what `predict` said for each
// run.
#include "support/program.h"

namespace arsl {
namespace {

using nlohmann::json;

class Released : public testing::TestWithParam<const char*> {
 protected:
  Released() { run_program({"tar", "-C", scratch.path(), "-xf", fs::path(ARCHIVES) / GetParam()}); }

  Scratch scratch;
};

TEST_P(Released, ModelsGiveTheSameAnswers) {
  int models = 0;
  for (const fs::path& run : fs::directory_iterator(scratch / "results/runs")) {
    const json expected = json::parse(read_file(scratch / "answers" / (run.filename().string() + ".json")));
    std::vector<std::string> arguments{"predict", run};
    for (const json& answer : expected) arguments.push_back(scratch / answer["path"].get<std::string>());
    const json found = arsl_json(arguments);
    ASSERT_EQ(found.size(), expected.size());
    for (size_t i = 0; i < found.size(); ++i) {
      // int8 rounds differently with other instructions, so a near tie may go either way.
      EXPECT_NEAR(found[i]["confidence"], expected[i]["confidence"], 0.03) << run;
      if (expected[i]["confidence"] > 0.55) {
        EXPECT_EQ(found[i]["label"], expected[i]["label"]) << run;
      }
    }
    ++models;
  }
  EXPECT_EQ(models, 4);
}

TEST_P(Released, RunFoldersGiveTheSameSummary) {
  const json expected = json::parse(read_file(scratch / "results/summary.json"))["runs"];
  const json found = arsl_json({"report", scratch / "results", "--out", scratch / "again"})["runs"];
  ASSERT_EQ(found.size(), expected.size());
  for (size_t i = 0; i < found.size(); ++i) {
    for (const auto& [key, value] : expected[i].items()) EXPECT_EQ(found[i][key], value) << key;
  }
}

TEST_P(Released, FeaturesTrainAHead) {
  const auto runs = run_folders({"train", scratch / "features.safetensors", "split.method=random",
                                 "split.ratio=60:20:20", "train.epochs=2", "--out", scratch / "heads"});
  ASSERT_EQ(runs.size(), 1);
  EXPECT_EQ(arsl_json({"predict", runs.front(), scratch / "hands/ell/1.png"}).size(), 1);
}

INSTANTIATE_TEST_SUITE_P(Formats, Released, testing::Values("version-1.tar.xz"));

}  // namespace
}  // namespace arsl
