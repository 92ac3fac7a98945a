#include "imaging/prepare.h"

#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>
#include <sstream>

#include "imaging/decode.h"
#include "imaging/drawn_hands.h"
#include "imaging/sdd.h"
#include "support/support.h"

namespace arsl {
namespace {

using enum PrepareStep;

cv::Mat grey_of(const cv::Mat& picture) {
  cv::Mat grey;
  cv::cvtColor(picture, grey, cv::COLOR_RGB2GRAY);
  return grey;
}

cv::Mat rgb_of(const cv::Mat& grey) {
  cv::Mat picture;
  cv::cvtColor(grey, picture, cv::COLOR_GRAY2RGB);
  return picture;
}

cv::Mat lit(const Prepared& prepared) { return grey_of(prepared.picture) > 0; }
cv::Mat mask_of(const cv::Mat& picture) { return prepare(picture, {}, true).mask; }
double iou(const cv::Mat& a, const cv::Mat& b) {
  return 1.0 * cv::countNonZero(a & b) / cv::countNonZero(a | b);
}
DrawnHand hand(int seed, int size = 128) {
  return draw_hand(seed % std::ssize(hand_poses()), size, Random(seed));
}

TEST(Resize, ShrinksACheckerboardToEvenGrey) {
  cv::Mat board;
  cv::repeat(cv::Mat_<uint8_t>({2, 2}, {0, 255, 255, 0}), 128, 128, board);
  EXPECT_LE(cv::norm(prepare(rgb_of(board), {.size = 32}).picture,
                     cv::Mat(32, 32, CV_8UC3, cv::Scalar::all(128)), cv::NORM_INF),
            1);
}

TEST(Resize, NeitherCropsNorSquashesATallPicture) {
  cv::Mat tall = cv::Mat::zeros(640, 120, CV_8UC3);
  tall(cv::Rect(10, 0, 100, 100)).setTo(cv::Scalar(220, 160, 130));
  EXPECT_EQ(cv::boundingRect(lit(prepare(tall, {}))), cv::Rect(54, 0, 20, 20));
}

TEST(Ahe, IsOpenCvsClaheOnLumaAndKeepsChroma) {
  const cv::Mat picture = hand(0).picture * 0.7;
  cv::Mat expected;
  cv::createCLAHE(2, {8, 8})->apply(grey_of(picture), expected);
  EXPECT_EQ(cv::norm(prepare(rgb_of(grey_of(picture)), {{ahe}}).picture, rgb_of(expected)), 0);
  cv::Mat change;
  cv::subtract(prepare(picture, {{ahe}}).picture, picture, change, cv::noArray(), CV_32F);
  cv::transform(change, change, cv::Matx13f(1, 0, -1));
  EXPECT_LE(cv::norm(change, cv::NORM_INF), 2);
}

TEST(Sdd, PeaksAtTheClustersAndThresholdsBetweenThem) {
  Histogram histogram;
  for (int i = 0; i < 256; ++i) {
    histogram[i] =
        900 * std::exp(-std::pow((i - 70) / 20.0, 2)) + 300 * std::exp(-std::pow((i - 180) / 20.0, 2));
  }
  const Histogram s = slope_differences(histogram, {10, 15});
  EXPECT_NEAR(std::ranges::max_element(s) - s.begin(), 70, 1);
  EXPECT_NEAR(std::max_element(s.begin() + 128, s.end()) - s.begin(), 180, 1);
  EXPECT_NEAR(sdd_thresholds(histogram, {10, 15}).at(0), 125, 35);
}

TEST(Sdd, MatchesTheMasksOfDrawnHands) {
  constexpr int count = 48;
  double mean = 0;
  for (int seed = 0; seed < count; ++seed) {
    const DrawnHand drawn = hand(seed, 96 + 4 * seed);
    mean += iou(mask_of(drawn.picture), drawn.mask) / count;
  }
  fmt::print("mean IoU {:.3f}\n", mean);
  EXPECT_GT(mean, 0.92);
}

TEST(Sdd, FindsAGreyHandOnLightAndDarkWalls) {
  for (const int wall : {15, 225}) {
    const DrawnHand drawn = hand(4);
    cv::Mat grey = grey_of(drawn.picture) * 0.3 + 80;
    grey.setTo(wall, ~drawn.mask);
    EXPECT_GT(iou(mask_of(rgb_of(grey)), drawn.mask), 0.85) << wall;
  }
}

TEST(Sdd, KeepsBothHands) {
  const DrawnHand one = hand(2);
  EXPECT_GT(iou(mask_of(cv::repeat(one.picture, 1, 2)), cv::repeat(one.mask, 1, 2)), 0.85);
}

TEST(Sdd, KeepsABareWallWholeAndSaysSo) {
  for (const cv::Scalar& paint : {cv::Scalar::all(0), cv::Scalar::all(200), cv::Scalar(210, 160, 130)}) {
    cv::Mat wall(128, 128, CV_8UC3);
    cv::RNG(1).fill(wall, cv::RNG::NORMAL, paint, cv::Scalar::all(3));
    const Prepared prepared = prepare(wall, {{sdd, align}});
    EXPECT_TRUE(prepared.hand_missed) << paint;
    EXPECT_EQ(cv::norm(prepared.picture, wall), 0);
  }
}

// Most of the mask is in the box and spans most of it. The arm lies outside the box.
bool fits_box(const cv::Mat& mask, const std::string& label) {
  int letter = 0;
  cv::Rect2d box;
  std::istringstream(label) >> letter >> box.x >> box.y >> box.width >> box.height;
  const cv::Rect pixels =
      cv::Rect(cv::Rect2d((box.x - box.width / 2) * mask.cols, (box.y - box.height / 2) * mask.rows,
                          box.width * mask.cols, box.height * mask.rows)) &
      cv::Rect({}, mask.size());
  return cv::countNonZero(mask(pixels)) > 0.5 * cv::countNonZero(mask) &&
         cv::boundingRect(mask(pixels)).area() > 0.5 * pixels.area();
}

TEST(Sdd, FindsTheBoxedHandInAslPhotos) {
  SKIP_WITHOUT_REAL_DATA();
  const fs::path folder = real_data("asl_letters_yolo") / "valid";
  int photos = 0;
  int found = 0;
  for (const auto& entry : fs::directory_iterator(folder / "images")) {
    const fs::path label = folder / "labels" / entry.path().filename().replace_extension(".txt");
    found += fits_box(mask_of(read_picture(entry)), read_file(label)) ? 1 : 0;
    ++photos;
  }
  fmt::print("found {} of {}\n", found, photos);
  EXPECT_GT(found, 0.8 * photos);
}

TEST(Align, GivesOneUprightHandWhicheverSideTheArmEntersFrom) {
  for (int seed = 0; seed < 8; ++seed) {
    const cv::Mat picture = hand(seed).picture;
    const cv::Mat upright = lit(prepare(picture, {{sdd, align}}));
    EXPECT_GT(cv::boundingRect(upright).height, 110);
    for (const int turn : {cv::ROTATE_90_CLOCKWISE, cv::ROTATE_180, cv::ROTATE_90_COUNTERCLOCKWISE}) {
      cv::Mat turned;
      cv::rotate(picture, turned, turn);
      EXPECT_GT(iou(lit(prepare(turned, {{sdd, align}})), upright), 0.85) << seed;
    }
  }
}

TEST(Align, PutsTheArmAtTheBottomAndEachPartCanBeSwitchedOff) {
  cv::Mat picture(128, 128, CV_8UC3, cv::Scalar(60, 90, 140));
  picture(cv::Rect(0, 54, 70, 20)).setTo(cv::Scalar(220, 160, 130));
  picture(cv::Rect(60, 44, 40, 40)).setTo(cv::Scalar(220, 160, 130));
  const cv::Mat upright = lit(prepare(picture, {{sdd, align}}));
  EXPECT_GT(cv::countNonZero(upright.row(25)), 1.5 * cv::countNonZero(upright.row(105)));
  EXPECT_NEAR(cv::boundingRect(lit(prepare(picture, {.steps = {sdd, align}, .rotate = false}))).width, 117,
              3);
  EXPECT_NEAR(cv::boundingRect(lit(prepare(picture, {.steps = {sdd, align}, .crop = false}))).height, 100, 3);
  const Prepared unblanked = prepare(picture, {.steps = {sdd, align}, .blank = false});
  EXPECT_EQ(unblanked.picture.at<cv::Vec3b>(64, 10), cv::Vec3b(60, 90, 140));
  EXPECT_EQ(cv::norm(unblanked.picture, prepare(picture, {{align}}).picture), 0);
}

TEST(Prepare, AnyShapeGivesASquareThatIsNotBlankAndLeavesItsInputAlone) {
  Random random(3);
  for (int trial = 0; trial < 120; ++trial) {
    const auto side = [&] { return cvFloor(std::exp(random.uniform(0, 6))); };
    cv::Mat picture;
    cv::resize(hand(trial, 32).picture, picture, {side(), side()});
    if (random.chance(0.5)) picture = rgb_of(grey_of(picture));
    const cv::Mat before = picture.clone();
    const Prepared prepared = prepare(picture, {{ahe, sdd, align}, 32, random.chance(0.5)}, true);
    ASSERT_EQ(prepared.picture.size(), cv::Size(32, 32));
    EXPECT_TRUE(prepared.picture.isContinuous() && prepared.picture.type() == CV_8UC3);
    EXPECT_GT(cv::countNonZero(lit(prepared)), 0) << picture.size();
    EXPECT_EQ(prepared.mask.size(), picture.size());
    EXPECT_EQ(cv::norm(picture, before), 0);
  }
}

TEST(PrepareOptions, SurviveJsonAndAreCheckedOnReading) {
  const PrepareOptions options{{ahe, align}, 64, true, 0, 4, 11, 12, 13, 14, false, false, false};
  nlohmann::json json = options;
  EXPECT_TRUE(json.get<PrepareOptions>() == options);
  json["chroma_fit"] = 1;
  EXPECT_THAT([&] { json.get<PrepareOptions>(); }, rejects("chroma_fit"));
  json.erase("size");
  EXPECT_THAT([&] { json.get<PrepareOptions>(); }, rejects("size"));
}

}  // namespace
}  // namespace arsl
