// Decoding, the assigner and the loss: cases worked by hand, then seeded ones against torchvision.
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "core/safetensors.h"
#include "detect/detections.h"
#include "detect/letterbox.h"
#include "imaging/resize.h"
#include "learn/detection_loss.h"
#include "support/support.h"
#include "zoo/detector.h"

namespace arsl {
namespace {

using std::numbers::ln2;
using Boxes = std::vector<LabelledBox>;
using Chances = std::vector<float>;  // of a side's first bins
using Sides = std::array<Chances, 4>;

constexpr Box whole{0, 0, 1, 1};
const Chances half{0.5, 0.5};
const Chances one_and_a_half{0.25, 0.25, 0.25, 0.25};

// One picture of 2×2 cells and two classes. At first each cell gives itself as its box, and all logits are 0.
struct Grid {
  std::vector<Tensor> maps{Tensor({1, 2, 2, 4 * box_bins}), Tensor({1, 2, 2, 2})};

  Grid() {
    for (int cell = 0; cell < 4; ++cell) set_box(cell, {half, half, half, half});
  }

  void set_box(int cell, const Sides& sides) {
    for (size_t i = 0; i < size_t{4} * box_bins; ++i) {
      const Chances& side = sides[i / box_bins];
      maps[0].values[cell * 4 * box_bins + i] =
          i % box_bins < side.size() ? std::log(side[i % box_bins]) : -40;
    }
  }

  void set_score(int cell, int label, double score) {
    maps[1].values[2 * cell + label] = static_cast<float>(std::log(score / (1 - score)));
  }

  void expect_losses(const Boxes& truth, double box, double classes, double dfl) const {
    const Figures found = losses(truth);
    EXPECT_NEAR(found.at("box_loss"), 7.5 * box, 1e-4);
    EXPECT_NEAR(found.at("class_loss"), 0.5 * classes, 1e-4);
    EXPECT_NEAR(found.at("dfl_loss"), 1.5 * dfl, 1e-4);
  }

  Figures losses(const Boxes& truth, const DetectionObjective& objective = {}) const {
    Tally tally;
    evaluate_detection(objective, maps, {truth}, tally);
    return tally.detection_losses;
  }
};

void expect_near(const Box& found, const Box& wanted) {
  EXPECT_THAT((std::array{found.left, found.top, found.right, found.bottom}),
              testing::Pointwise(testing::FloatNear(1e-5),
                                 std::array{wanted.left, wanted.top, wanted.right, wanted.bottom}));
}

TEST(Letterbox, IsWhereThePixelsGo) {
  Random random(0);
  for (int trial = 0; trial < 200; ++trial) {
    const auto length = [&] { return 1 + static_cast<int>(random.below(trial % 2 == 0 ? 300 : 16)); };
    const cv::Mat picture(length(), length(), CV_8U, 255);
    const cv::Rect2f lit = cv::boundingRect(fit_in_square(picture, 64));
    const Box place = letterbox(picture.cols, picture.rows, 64);
    EXPECT_EQ(place, (Box{lit.x / 64, lit.y / 64, lit.br().x / 64, lit.br().y / 64})) << picture.size();
    const Box box{0.1, 0.2, 0.7, 0.9};
    expect_near(out_of_frame(into_frame(box, place), place), box);
  }
}

TEST(FindBoxes, GivesTheExpectedSidesInsideThePicture) {
  Grid grid;
  grid.set_box(1, {one_and_a_half, half, Chances{0.75, 0.25}, Chances{0, 1}});
  grid.set_score(1, 1, 0.8);
  const Boxes found = find_boxes(grid.maps, 0, whole, {.confidence = 0.6, .iou = 0.7});
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].label, 1);
  EXPECT_NEAR(found[0].confidence, 0.8, 1e-6);
  expect_near(found[0].box, {0, 0, 0.875, 0.75});
  // A wide picture fills the middle half, and the box's top is in the margin.
  expect_near(find_boxes(grid.maps, 0, letterbox(200, 100, 64), {0.6, 0.7}).at(0).box, {0, 0, 0.875, 1});
  EXPECT_THAT(find_boxes(grid.maps, 0, {0, 0.8, 1, 1}, {0.6, 0.7}), testing::IsEmpty());
  EXPECT_EQ(find_boxes(grid.maps, 0, whole, {0, 1}).size(), 8);
  EXPECT_THAT(find_boxes(grid.maps, 0, whole, {1, 1}), testing::IsEmpty());
}

TEST(Suppress, OnlyAKeptBoxOfTheSameClassHidesAnother) {
  const LabelledBox best{{0, 0, 0.5, 1}, 0, 0.9};
  const LabelledBox hidden{{0.1, 0, 0.6, 1}, 0, 0.8};
  const LabelledBox beyond{{0.2, 0, 0.7, 1}, 0, 0.7};
  const LabelledBox other_class{best.box, 1, 0.6};
  EXPECT_THAT(suppress({other_class, beyond, hidden, best}, 0.5),
              testing::ElementsAre(best, beyond, other_class));
  EXPECT_EQ(suppress(Boxes(500, best), 1).size(), most_detections);
}

TEST(DetectionLoss, APictureWithoutBoxesIsAllBackground) { Grid().expect_losses({}, 0, 8 * ln2, 0); }

TEST(DetectionLoss, AnExactBoxCostsOnlyTheSpreadOfItsBins) {
  Grid().expect_losses({{{0, 0, 0.5, 0.5}, 1}}, 0, 8 * ln2, ln2);
}

// The IoU is ½, and so is the target. The centres are ¼ apart in a hull of 1 × ½, which costs 0.05.
// v = 4/π² (atan 2 − atan 1)² = 0.041956, and costs v² / (½ + v) = 0.003248.
TEST(DetectionLoss, ABoxTwiceTooWide) {
  Grid grid;
  grid.set_box(0, {half, half, one_and_a_half, half});
  grid.set_score(0, 1, 0.75);
  grid.expect_losses({{{0, 0, 0.5, 0.5}, 1}}, 0.5 * (0.5 + 0.05 + 0.003248),
                     7 * ln2 - 0.5 * std::log(0.75) - 0.5 * std::log(0.25), 0.5 * (3 * ln2 + 2 * ln2) / 4);
}

// Cells 0 and 1 are exact, with merits √¼ and √(9/16), so their targets are ⅔ and 1. Cell 2 is the surest,
// but its IoU of ¼ leaves it out.
TEST(Assigner, TakesTheBestCellsAndScalesTheirTargets) {
  Grid grid;
  grid.set_box(0, {half, half, one_and_a_half, one_and_a_half});
  grid.set_box(1, {one_and_a_half, half, half, one_and_a_half});
  grid.set_score(0, 0, 0.25);
  grid.set_score(1, 0, 9.0 / 16);
  grid.set_score(2, 0, 0.99);
  const double entropy =
      5 * ln2 - std::log(0.25) * 2 / 3 - std::log(0.75) / 3 - std::log(9.0 / 16) - std::log(0.01);
  const Figures losses = grid.losses({{whole, 0}}, {.class_gain = 1, .positives = 2});
  EXPECT_NEAR(losses.at("class_loss"), entropy / (5.0 / 3), 1e-4);
  EXPECT_NEAR(losses.at("box_loss"), 0, 1e-4);
}

TEST(Assigner, ACellInTwoBoxesAnswersForTheOneItOverlapsMost) {
  Grid grid;
  grid.set_score(0, 0, 0.25);
  grid.set_score(0, 1, 0.75);
  const LabelledBox exact{{0, 0, 0.5, 0.5}, 0};
  const LabelledBox loose{{0, 0, 0.6, 0.6}, 1};
  for (const Boxes& truth : {Boxes{exact, loose}, Boxes{loose, exact}})
    grid.expect_losses(truth, 0, 6 * ln2 - 2 * std::log(0.25), ln2);
}

TEST(Assigner, ABoxThatHoldsNoCentreGetsNoCell) {
  Grid().expect_losses({{{0.3, 0.3, 0.7, 0.7}, 0}}, 0, 8 * ln2, 0);
}

TEST(Detect, AgreesWithLoopsOverTorchvision) {
  SKIP_WITHOUT_PEERS();
  const Scratch scratch;
  const auto reference = nlohmann::json::parse(run_peer("reference_detection.py", {scratch / "maps"}));
  const auto boxes_from = [](const nlohmann::json& rows) {
    Boxes boxes;
    for (const auto& row : rows) boxes.push_back({{row[0], row[1], row[2], row[3]}, row[4], row[5]});
    return boxes;
  };
  std::vector<Tensor> maps;
  for (auto& [name, map] : SafetensorsReader(scratch / "maps").floats_under("")) maps.push_back(map);
  std::vector<Boxes> truth;
  for (const auto& picture : reference["pictures"]) {
    const Boxes found = find_boxes(maps, truth.size(), whole, {.confidence = 0.25, .iou = 0.7});
    const Boxes wanted = boxes_from(picture["detections"]);
    ASSERT_EQ(found.size(), wanted.size());
    for (size_t i = 0; i < found.size(); ++i) {
      expect_near(found[i].box, wanted[i].box);
      EXPECT_EQ(found[i].label, wanted[i].label);
    }
    truth.push_back(boxes_from(picture["truth"]));
  }
  Tally tally;
  evaluate_detection({}, maps, truth, tally);
  for (const auto& [name, sum] : tally.detection_losses)
    EXPECT_NEAR(sum / tally.samples / reference[name].get<double>(), 1, 1e-4) << name;
}

}  // namespace
}  // namespace arsl
