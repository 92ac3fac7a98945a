// Drawn hands, augmentation, the sheet and where it all goes.
#include <opencv2/imgproc.hpp>

#include "imaging/augment.h"
#include "imaging/drawn_hands.h"
#include "imaging/output_names.h"
#include "imaging/sheet.h"
#include "support/support.h"

namespace arsl {
namespace {

cv::Mat augmented(const cv::Mat& picture, const AugmentOptions& options, uint64_t seed) {
  cv::Mat copy = picture.clone();
  const uint8_t* memory = copy.data;
  augment(copy, options, Random(seed));
  EXPECT_EQ(copy.data, memory);
  return copy;
}

cv::Mat caption(const std::string& text) { return draw_caption(text, {256, 26}); }

cv::Mat ink_of(const std::string& text) {
  cv::Mat ink;
  cv::inRange(caption(text), cv::Scalar::all(0), cv::Scalar::all(200), ink);
  return ink(cv::boundingRect(ink)).clone();
}

TEST(DrawnHands, FollowTheirSeedAndStayInTheirBox) {
  for (int pose = 0; pose < std::ssize(hand_poses()); ++pose) {
    const DrawnHand hand = draw_hand(pose, 96, Random(pose));
    EXPECT_EQ(cv::norm(hand.picture, draw_hand(pose, 96, Random(pose)).picture), 0);
    EXPECT_GT(cv::norm(hand.picture, draw_hand(pose, 96, Random(99)).picture), 0);
    EXPECT_NEAR(cv::boundingRect(hand.mask).y, hand.box.y, 1);
    EXPECT_GT(cv::countNonZero(hand.mask(hand.box)), 0.55 * cv::countNonZero(hand.mask));
  }
}

TEST(Augment, EachChangeFollowsItsSeed) {
  const cv::Mat picture = draw_hand(0, 48, Random(0)).picture;
  EXPECT_EQ(cv::norm(augmented(picture, {}, 1), picture), 0);
  for (const AugmentOptions& options : std::vector<AugmentOptions>{{.shift = 0.1},
                                                                   {.rotation = 20},
                                                                   {.zoom = 0.2},
                                                                   {.shear = 10},
                                                                   {.stretch = 0.2},
                                                                   {.colour = 0.5},
                                                                   {.blur = 0.1},
                                                                   {.brightness = 0.3},
                                                                   {.contrast = 0.3},
                                                                   {.gamma = 0.3}}) {
    EXPECT_EQ(cv::norm(augmented(picture, options, 1), augmented(picture, options, 1)), 0);
    EXPECT_GT(cv::norm(augmented(picture, options, 1), augmented(picture, options, 2)), 0);
  }
  cv::Mat mirrored;
  cv::flip(picture, mirrored, 1);
  EXPECT_EQ(cv::norm(augmented(picture, {.mirror = 1}, 1), mirrored), 0);
}

TEST(Augment, ANewBackgroundLeavesTheHandAndNeedsAMask) {
  const DrawnHand hand = draw_hand(0, 48, Random(0));
  cv::Mat picture = hand.picture.clone();
  augment(picture, {.background = 1}, Random(1), [] { return cv::Mat(); });
  EXPECT_EQ(cv::norm(picture, hand.picture), 0);
  augment(picture, {.background = 1}, Random(1), [&] { return hand.mask; });
  EXPECT_EQ(cv::norm(picture, hand.picture, cv::NORM_INF, hand.mask), 0);
  EXPECT_GT(cv::norm(picture, hand.picture, cv::NORM_L1, ~hand.mask), 5 * cv::countNonZero(~hand.mask));
}

TEST(Augment, ShiftsUpToItsLimitAndNoFurther) {
  cv::Mat dot = cv::Mat::zeros(101, 101, CV_8U);
  dot(cv::Rect(48, 48, 5, 5)) = 255;
  double furthest = 0;
  for (int seed = 0; seed < 50; ++seed) {
    const cv::Moments moments =
        cv::moments(augmented(dot, {.shift = 0.1, .rotation = 30, .zoom = 0.2}, seed));
    furthest = std::max(furthest, std::abs(moments.m10 / moments.m00 - 50));
  }
  EXPECT_NEAR(furthest, 9.5, 0.8);
}

TEST(Sheet, JoinsArabicFromRightToLeft) {
  cv::Mat pieces;
  EXPECT_EQ(cv::connectedComponents(ink_of("سلم"), pieces), 2);  // the paper and one stroke
  const cv::Mat alef_then_seen = ink_of("اس");
  EXPECT_GT(cv::boundingRect(alef_then_seen.row(0)).x, alef_then_seen.cols / 2);
}

TEST(Sheet, ShowsMarkupAsText) { EXPECT_GT(ink_of("<b>a</b>").cols, 5 * ink_of("a").cols); }

TEST(Sheet, HoldsEveryPair) {
  const cv::Scalar red(255, 0, 0);
  const SheetEntry entry{"a", cv::Mat::zeros(9, 30, CV_8UC3), cv::Mat(16, 16, CV_8UC3, red)};
  cv::Mat after;
  cv::inRange(draw_sheet(std::vector(7, entry)), red, red, after);
  EXPECT_EQ(cv::countNonZero(after), 7 * sheet_picture_side * sheet_picture_side);
}

TEST(OutputNames, NeverCollideOrLeaveTheFolder) {
  EXPECT_THAT(
      png_names({"a/1.JPG", "a/2.jpg", "a/2.png", "a/2.jpg.bmp", "../b/3.jpg", "/c/4.jpg", "sheet.jpg"}),
      testing::ElementsAre("a/1.png", "a/2.jpg-2.png", "a/2.png.png", "a/2.jpg.png", "b/3.png", "c/4.png",
                           "sheet.jpg.png"));
}

TEST(OutputNames, KeepAwayFromOriginalsAndFromEachOther) {
  const Scratch scratch;
  const fs::path original = scratch.write("data/a/1.png", "original");
  const auto check = [&](const std::vector<fs::path>& outputs, const fs::path& file) {
    return [=] { check_outputs(outputs, {"a/1.png"}, {file}); };
  };
  fs::create_directory_symlink(scratch / "data", scratch / "alias");
  fs::create_symlink(original, scratch / "link.png");
  for (const char* out : {"data", "data/", "alias", "new/../alias"}) {
    EXPECT_THAT(check({scratch / out}, original), rejects("holds original pictures")) << out;
  }
  EXPECT_THAT(check({scratch / "data"}, scratch / "link.png"), rejects("holds original pictures"));
  EXPECT_THAT(check({scratch / "out", scratch / "out/"}, original), rejects("both pictures and masks"));
  EXPECT_NO_THROW(check({scratch / "out", scratch / "out/masks"}, original)());
}

}  // namespace
}  // namespace arsl
