#include <nlohmann/json.hpp>

#include "metrics/detection_curves.h"
#include "runs/coco.h"
#include "runs/synthetic_detector.h"
#include "support/support.h"

namespace arsl {
namespace {

using nlohmann::json;
using testing::StartsWith;

// On a coarse grid, overlaps often tie or fall exactly on a threshold.
Box random_box(Random& random, int grid) {
  const auto span = [&] {
    const size_t start = random.below(grid);
    return std::pair(1.F * start / grid, 1.F * (start + 1 + random.below(grid - start)) / grid);
  };
  const auto [left, right] = span();
  const auto [top, bottom] = span();
  return {left, top, right, bottom};
}

Box nudged(Box box, Random& random, int grid) {
  const int reach = std::max(grid / 25, 1);
  for (float* edge : {&box.right, &box.bottom}) *edge += 1.F * random.below(reach + 1) / grid;
  return box;
}

// Some have no box, no detection, or over 100 detections of a class. The last class has no true box.
Detections random_set(int classes, Random random) {
  const int grid = random.chance(0.5) ? 10 : 1000;
  const size_t levels = random.chance(0.5) ? 4 : 1'000'000;
  const auto confidence = [&] { return (1.F + random.below(levels)) / levels; };
  Detections set;
  for (size_t count = 1 + random.below(40); set.paths.size() < count;) {
    BoxedPicture picture{static_cast<int>(10 + random.below(900)), static_cast<int>(10 + random.below(900))};
    for (size_t i = set.paths.empty() ? 3 : random.below(5); i > 0; --i)
      picture.truth.push_back({random_box(random, grid), static_cast<int>(random.below(classes - 1))});
    for (size_t i = random.chance(0.05) ? 130 * classes : random.below(3); i > 0; --i)
      picture.detections.push_back(
          {random_box(random, grid), static_cast<int>(random.below(classes)), confidence()});
    for (const LabelledBox& truth : picture.truth) {
      for (size_t i = random.below(3); i > 0; --i)
        picture.detections.push_back({nudged(truth.box, random, grid), truth.label, confidence()});
    }
    set.paths.push_back(fmt::format("{}.jpg", set.paths.size()));
    set.pictures.push_back(std::move(picture));
  }
  return set;
}

void expect_as_pycocotools(const Detections& set, int classes, const json& expected) {
  constexpr double tolerance = 1e-12;
  const DetectionScores scores = score_detections(set.pictures, classes);
  const DetectionCurves curves = detection_curves(set.pictures, classes);
  EXPECT_NEAR(scores.map50, expected["map50"], tolerance);
  EXPECT_NEAR(scores.map50_95, expected["map50_95"], tolerance);
  for (int label = 0; label < classes; ++label) {
    const auto& ap = scores.per_class[label].ap;
    EXPECT_NEAR(ap ? ap->map50_95 : -1, expected["ap50_95"][label], tolerance);
    for (size_t step = 0; ap && step <= 100; ++step)
      EXPECT_NEAR(curves.per_class[label]->precision_recall[step].y, expected["precision50"][label][step],
                  tolerance);
  }
}

TEST(DetectorRun, ScoresItsCocoFilesAsPycocotoolsDoes) {
  SKIP_WITHOUT_PEERS();
  const Scratch scratch;
  const std::vector<Class> classes{{"a"}, {"b"}, {"c"}, {"unseen"}};
  std::vector<Detections> sets;
  std::vector<std::string> folders;
  for (int seed = 0; seed < 60; ++seed) {
    Detections& set = sets.emplace_back(random_set(4, Random(seed)));
    for (BoxedPicture& picture : set.pictures) {
      if (seed == 0) picture.detections.clear();
    }
    const fs::path folder = folders.emplace_back(scratch / std::to_string(seed));
    write_file(folder / "truth.json", format_coco_truth(set, classes));
    write_file(folder / "detections.json", format_coco_detections(set));
  }
  const json expected = json::parse(run_peer("coco_map.py", folders));
  for (size_t i = 0; i < sets.size(); ++i) {
    SCOPED_TRACE(i);
    expect_as_pycocotools(sets[i], 4, expected[i]);
  }
}

TEST(DetectorRun, ReadsBackWhatItWrote) {
  const Scratch scratch;
  RunRecord run = synthetic_detector({.pictures = 8});
  run.detector->validation = random_set(4, Random(1));
  run.detector->other_test = random_set(4, Random(2));
  run.origins = {.groups = {0, 0, 1, 1, 2, 2, 3, 3}, .signers = std::vector<std::string>(8, "x")};
  write_run(scratch / "run", run);
  const RunRecord read = read_run(scratch / "run");
  EXPECT_TRUE(read.detector == run.detector);
  EXPECT_EQ(read.origins, run.origins);
  EXPECT_EQ(read.classes, run.classes);
  EXPECT_EQ(read.history, run.history);

  write_run(scratch / "fewer", synthetic_detector({.classes = 2, .pictures = 8}));
  write_file(scratch / "fewer/boxes.safetensors", read_file(scratch / "run/boxes.safetensors"));
  EXPECT_THAT([&] { read_run(scratch / "fewer"); }, rejects("boxes.safetensors is damaged"));
}

TEST(DetectorRun, WritesItsScoresAndPairs) {
  const Scratch scratch;
  RunRecord run = synthetic_detector({.val_accuracy = 1, .test_accuracy = 0.5, .classes = 2, .pictures = 4});
  run.origins.leaked = {true, true, false, false};
  write_run(scratch.path(), run);
  const json metrics = json::parse(read_file(scratch / "metrics.json"));
  EXPECT_NEAR(metrics["map50"], 51.0 / 101, 1e-12);
  EXPECT_NEAR(metrics["map50_95"], 51.0 / 101, 1e-12);
  EXPECT_EQ(metrics["val_map50_95"], 1);
  EXPECT_EQ(metrics["trust"]["leakage"], 0.5);
  EXPECT_EQ(metrics["trust"]["novel"]["accuracy"], 0) << "only the leaked pictures were found";
  EXPECT_EQ(read_file(scratch / "confusion.csv"),
            "label,class0,class1,background\nclass0,1,0,1\nclass1,0,1,1\nbackground,0,0,0\n");
  EXPECT_THAT(
      read_file(scratch / "predictions.csv"),
      StartsWith("path,label,predicted,confidence,iou\nimages/0.png,class0,class0,0.900000,1.000000\n"));
  EXPECT_EQ(json::parse(read_file(scratch / "detections.json"))[1],
            json::parse(R"({"image_id": 2, "category_id": 2, "bbox": [50, 12.5, 100, 37.5], "score": 0.9})"));
}

TEST(DetectorRun, IsRankedByValidation) {
  const Scratch scratch;
  write_study(scratch.path(),
              {.grids = {{"",
                          {},
                          {store(scratch.path(), synthetic_detector({"a", {}, 0.5, 1, "s", 2, 4})),
                           store(scratch.path(), synthetic_detector({"b", {}, 1, 0, "s", 2, 4}))}}}});
  EXPECT_EQ(best_run(scratch.path()).filename(), "b");
}

TEST(DetectorRun, NeverCountsAsFinishedWithABoxThatIsNotANumber) {
  const Scratch scratch;
  RunRecord run = synthetic_detector({.pictures = 4});
  run.detector->test.pictures[0].detections[0].box.left = NAN;
  EXPECT_THROW(write_run(scratch.path(), run), std::runtime_error);
  EXPECT_FALSE(is_finished_run(scratch.path()));
}

}  // namespace
}  // namespace arsl
