// A box dataset as a classifier's, through each command that reads pictures.
#include "core/csv.h"
#include "support/program.h"

namespace arsl {
namespace {

using testing::HasSubstr;

TEST(Crops, TrainAndTestAClassifier) {
  const Scratch scratch;
  const fs::path config = scratch.write(
      "config.yaml",
      "dataset: demo-boxes\nprepare: {size: 32}\nbackbone: mobilenetv2\nweights: random\ntrain: {epochs: 1}");
  const fs::path run = run_folders({"run", config, "--out", scratch / "results"}).at(0);
  const std::string split = read_file(run / "split.csv");
  EXPECT_EQ(read_csv(run / "predictions.csv").rows.size(), 40);
  EXPECT_EQ(arsl_output({"split", "demo-boxes", "--crops"}), split);
  EXPECT_THAT(arsl_output({"split", "demo-boxes"}), HasSubstr("\ntest/images/10.jpg,,test\n"));
  arsl_output({"evaluate", run, "demo-boxes", "--split", run / "split.csv", "--part", "test", "--out",
               scratch / "scores"});

  EXPECT_EQ(arsl_json({"prepare", "demo-boxes", "--size", "16", "--out", scratch / "cut"})["pictures"], 320);
  EXPECT_EQ(arsl_json({"audit", scratch / "cut", "--out", scratch / "audit"})["classes"].size(), 4);
  EXPECT_EQ(arsl_json({"audit", "demo-boxes", "--out", scratch / "audit"})["boxes"]["count"], 320);

  arsl_output({"extract", "demo-boxes", "--backbone", "mobilenetv2", "--weights", "random", "--size", "32",
               "--out", scratch / "f.safetensors"});
  const CsvTable rows = read_csv(scratch / "f.csv");
  EXPECT_EQ(rows.rows.at(0).at(rows.column("photo")), "test/images/1.jpg")
      << "so that a later split keeps it whole";
}

}  // namespace
}  // namespace arsl
