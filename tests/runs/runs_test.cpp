#include <nlohmann/json.hpp>

#include "metrics/projection.h"
#include "runs/synthetic_run.h"
#include "support/support.h"

namespace arsl {
namespace {

using nlohmann::json;
using testing::ElementsAre;

auto fields_of(const Predictions& set) {
  return std::tie(set.paths, set.labels, set.probabilities, set.predicted);
}

auto plain_fields_of(const RunRecord& run) {
  return std::tie(run.id, run.settings, run.dataset, run.classes, run.training_pictures, run.test_files,
                  run.history, run.best_epoch, run.members, run.parameters, run.hands_missed, run.notes,
                  run.seconds, run.provenance, run.origins, run.temperature);
}

RunRecord full_run() {
  RunRecord run = synthetic_run({.settings = {{"head.hidden", "[256, 128]"}}});
  run.other_test = synthetic_predictions({.pictures = 8}, 0.5, Random(1));
  run.test.paths[0] = "ألف/a \"b\",\n.png";
  for (const std::string& path : run.test.paths) run.test_files.push_back(fs::path("/data") / path);
  run.history[1]["train_reconstruction_loss"] = 1e-7;
  run.members = {"a", "b"};
  run.codes = run.test.probabilities;
  run.hands_missed = 3;
  run.origins = synthetic_origins(run.test);
  run.temperature = 1.5;
  run.notes = {"Skipped 1 picture."};
  return run;
}

TEST(RunFolder, ReadsBackWhatWasWrittenAfterAMove) {
  const Scratch scratch;
  const RunRecord run = full_run();
  write_run(scratch / "here", run);
  fs::rename(scratch / "here", scratch / "there");
  const RunRecord read = read_run(scratch / "there");
  EXPECT_TRUE(plain_fields_of(read) == plain_fields_of(run));
  EXPECT_TRUE(fields_of(read.validation) == fields_of(run.validation));
  EXPECT_TRUE(fields_of(read.test) == fields_of(run.test));
  EXPECT_TRUE(fields_of(read.other_test.value()) == fields_of(*run.other_test));
  EXPECT_EQ(read.codes, principal_plane(*run.codes));
  EXPECT_THAT(read.classify.value(), testing::FieldsAre(1.5, 64, "cpu", 32));
}

TEST(RunFolder, HoldsAVoteWithNoHistoryOrTimes) {
  const Scratch scratch;
  RunRecord vote = synthetic_run({.epochs = 0});
  vote.classify.reset();
  vote.seconds.clear();
  write_run(scratch.path(), vote);
  const RunRecord read = read_run(scratch.path());
  EXPECT_TRUE(plain_fields_of(read) == plain_fields_of(vote));
  EXPECT_FALSE(read.classify || read.codes || read.other_test);
}

TEST(RunFolder, MetricsHaveTheDocumentedKeys) {
  const Scratch scratch;
  write_run(scratch.path(), full_run());
  const json metrics = json::parse(read_file(scratch / "metrics.json"));
  EXPECT_EQ(metrics["format_version"], 1);
  EXPECT_EQ(metrics["accuracy"], 0.8);
  EXPECT_EQ(metrics["val_accuracy"], 0.9);
  EXPECT_EQ(metrics["other_test"]["accuracy"], 0.5);
  for (const char* key : {"macro_precision", "macro_recall", "macro_f1", "weighted_precision",
                          "weighted_recall", "weighted_f1"}) {
    EXPECT_NEAR(metrics.at(key), 0.8, 0.02) << key;
  }
  EXPECT_EQ(metrics["per_class"][1]["label"], "class1");
  EXPECT_EQ(metrics["per_class"][1]["support"], 25);
  EXPECT_EQ(metrics["timing"], (json{{"prepare", 0.5}, {"extract", 12}, {"train", 3.25}, {"classify", 1.5}}));
  EXPECT_EQ(metrics["provenance"]["commit"], "abc1234");
}

TEST(RunFolder, MetricsSayHowFarToTrustThem) {
  const Scratch scratch;
  write_run(scratch / "known", full_run());
  const Trust known = read_run_summary(scratch / "known").trust;
  EXPECT_THAT(known.test, testing::FieldsAre(100, 20, 0.8, testing::Lt(0.72), testing::Gt(0.86)));
  EXPECT_EQ(known.leakage, 0.6);
  EXPECT_EQ(known.novel.value().accuracy, 0.5);
  EXPECT_EQ(known.signer_independent, false);
  EXPECT_THAT(known.signers.at("careless"), testing::FieldsAre(20, 0));
  EXPECT_THAT(known.signers.at("=careful"), testing::FieldsAre(80, 1));

  write_run(scratch / "unknown", synthetic_run({}));
  const Trust unknown = read_run_summary(scratch / "unknown").trust;
  EXPECT_FALSE(unknown.leakage || unknown.novel || unknown.signer_independent);
  EXPECT_EQ(unknown.test.groups, 100);
}

TEST(RunFolder, FindsItsActivationMapsAmongOtherFiles) {
  const Scratch scratch;
  write_run(scratch.path(), full_run());
  EXPECT_FALSE(is_explained(scratch.path()));
  write_activation_maps(scratch.path(), {{7, "a"}, {100, "past the last row"}});
  scratch.write("activation_maps/.DS_Store", "");
  EXPECT_THAT(read_run(scratch.path()).activation_maps,
              ElementsAre(testing::Pair(7, scratch / "activation_maps/7.png")));
}

TEST(RunFolder, TablesNameTheClassesAndKeepFormulasAsText) {
  const Scratch scratch;
  // The second prediction is a hard vote's: not the most probable class.
  const RunRecord run{
      .classes = {{"=1+1"}, {"ب"}},
      .test = {{"a.png", "b.png"}, {0, 0}, Tensor({2, 2}, {0.75, 0.25, 0.625, 0.375}), {0, 1}},
      .history = {{{"lr", 0.001}}, {{"lr", 0.001}, {"val_loss", 0.5}}}};
  write_run(scratch.path(), run);
  EXPECT_EQ(read_file(scratch / "predictions.csv"),
            "path,label,predicted,confidence\na.png,'=1+1,'=1+1,0.750000\nb.png,'=1+1,ب,0.375000\n");
  EXPECT_EQ(read_file(scratch / "confusion.csv"), "label,'=1+1,ب\n'=1+1,1,1\nب,0,0\n");
  EXPECT_EQ(read_file(scratch / "history.csv"), "epoch,lr,val_loss\n1,0.001,\n2,0.001,0.5\n");
}

TEST(RunFolder, TimesAndPlacesLeaveTheResultsBitIdentical) {
  const Scratch scratch;
  RunRecord run = full_run();
  write_run(scratch / "first", run);
  run.seconds["train"] = 99;
  run.classify->seconds = 99;
  run.test_files[0] = "/elsewhere.png";
  write_run(scratch / "second", run);
  for (const char* name : {"predictions.csv", "confusion.csv", "history.csv", "probabilities.safetensors"}) {
    EXPECT_TRUE(read_file(scratch / "first" / name) == read_file(scratch / "second" / name)) << name;
  }
}

TEST(RunFolder, IsNotFinishedAfterAFailedRewrite) {
  const Scratch scratch;
  RunRecord run = full_run();
  write_run(scratch.path(), run);
  run.test.probabilities.values[5] = NAN;
  EXPECT_THROW(write_run(scratch.path(), run), std::runtime_error);
  EXPECT_FALSE(is_finished_run(scratch.path()));
  EXPECT_THAT([&] { read_run(scratch.path()); }, rejects("not a finished run"));
}

TEST(RunFolder, NamesADamagedOrNewerFile) {
  const Scratch scratch;
  const auto read = [&] { read_run(scratch.path()); };
  write_run(scratch / "other", synthetic_run({.classes = 5}));
  write_run(scratch.path(), full_run());
  scratch.write("probabilities.safetensors", read_file(scratch / "other/probabilities.safetensors"));
  EXPECT_THAT(read, rejects("probabilities.safetensors is damaged, or belongs to another run"));
  for (const char* text : {"", "[1]", R"({"format_version": 1, "id": 3})"}) {
    scratch.write("metrics.json", text);
    EXPECT_THAT(read, rejects("metrics.json is damaged"));
  }
  scratch.write("metrics.json", R"({"format_version": 2})");
  EXPECT_THAT(read, rejects("metrics.json has format version 2"));
}

TEST(StudyFile, ReadsBackWhatWasWritten) {
  const Scratch scratch;
  write_study(scratch / "a", {"name",
                              "title",
                              "arsl run",
                              {"note"},
                              {{"grid", {"seed"}, {"x"}}},
                              {"vote"},
                              {{"random", {"train.lr"}, {{{0.1}, 0.25}}, "y"}},
                              {{"z", {{"seed", "1"}}, "failed", "NaN"}}});
  const StudyRecord read = read_study(scratch / "a");
  EXPECT_THAT(listed_runs(read), ElementsAre("x", "vote", "y"));
  EXPECT_EQ(read.searches.at(0).trials.at(0).validation_error, 0.25);
  EXPECT_EQ(read.failures.at(0).reason, "NaN");
  EXPECT_THAT([&] { read_study(scratch.path()); }, rejects("has no study.json"));
}

TEST(BestRun, GoesByValidationAccuracyThenLossOnTheFirstSplit) {
  const Scratch scratch;
  store(scratch.path(), RunRecipe{"best-on-test", {}, 0.7, 0.99});
  store(scratch.path(), RunRecipe{"other-split", {}, 0.99, 0.99, "second"});
  store(scratch.path(), RunRecipe{"best", {}, 0.8, 0.5});
  store(scratch.path(), unsure(synthetic_run({"tied", {}, 0.8, 0.6})));
  store(scratch.path(), RunRecipe{"left-from-before", {}, 1, 1});
  store(scratch.path(), RunRecipe{"failed-since", {}, 1, 1});
  const StudyRecord study{.grids = {{.runs = {"unfinished", "best-on-test", "other-split", "tied"}},
                                    {.runs = {"best", "tied", "failed-since"}}},
                          .failures = {{"failed-since"}}};
  write_study(scratch.path(), study);
  EXPECT_THAT(finished_runs(scratch.path(), study),
              ElementsAre("best-on-test", "other-split", "tied", "best"));
  EXPECT_EQ(best_run(scratch.path()), scratch / "runs/best");
  write_study(scratch.path(), {});
  EXPECT_THAT([&] { best_run(scratch.path()); }, rejects("no finished run"));
}

}  // namespace
}  // namespace arsl
