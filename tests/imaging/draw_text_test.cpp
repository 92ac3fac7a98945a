#include "imaging/draw_text.h"

#include <opencv2/imgproc.hpp>

#include "support/support.h"

namespace arsl {
namespace {

const cv::Scalar white = cv::Scalar::all(255);

cv::Mat drawn(const std::string& text, TextStyle style, cv::Rect area = {0, 0, 201, 40}) {
  cv::Mat picture = cv::Mat::zeros(40, 201, CV_8U);
  style.colour = white;
  draw_text(picture, text, area, style);
  return picture;
}

TEST(DrawText, LeftAndRightMeanTheSameInEveryScript) {
  for (const char* text : {"abc", "سلم", "123"}) {
    EXPECT_LT(cv::boundingRect(drawn(text, {.align = TextAlign::left})).x, 4) << text;
    EXPECT_GT(cv::boundingRect(drawn(text, {.align = TextAlign::right})).br().x, 197) << text;
    const cv::Rect centred = cv::boundingRect(drawn(text, {}));
    EXPECT_NEAR(centred.x + centred.br().x, 201, 4) << text;
    EXPECT_NEAR(centred.width, measure_text(text, 16).width, 4) << text;
  }
}

TEST(DrawText, ALongLineKeepsTheEndThatIsAskedFor) {
  const std::string middle = " سلم سلم سلم سلم سلم سلم سلم سلم سلم سلم ";
  const auto differ = [&](const std::string& a, const std::string& b, bool keep_end) {
    return cv::norm(drawn(a, {.keep_end = keep_end}), drawn(b, {.keep_end = keep_end})) > 0;
  };
  EXPECT_TRUE(differ("نعم" + middle, "لا" + middle, false));
  EXPECT_FALSE(differ("نعم" + middle, "لا" + middle, true));
  EXPECT_TRUE(differ(middle + "نعم", middle + "لا", true));
}

TEST(DrawText, BlendsItsColourAndStaysInsideThePicture) {
  cv::Mat picture(40, 60, CV_8UC3, cv::Scalar(0, 90, 200));
  draw_text(picture, "█", {-30, -20, 60, 40}, {.size = 30, .colour = {250, 10, 0}});
  EXPECT_EQ(picture.at<cv::Vec3b>(0, 0), cv::Vec3b(250, 10, 0));
  EXPECT_EQ(picture.at<cv::Vec3b>(30, 40), cv::Vec3b(0, 90, 200));
  EXPECT_EQ(cv::countNonZero(drawn("abc", {}, {300, 0, 50, 40})), 0);
  EXPECT_GT(cv::countNonZero(drawn("a\xff", {})), 0);
}

// In a process of its own, since Fontconfig reads its settings once.
TEST(DrawTextDeathTest, NeedsNoSystemFonts) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto strokes_without_fonts = [] {
    const Scratch scratch;
    const ScopedVariable fonts("FONTCONFIG_FILE", scratch.write("fonts.conf", "<fontconfig/>").string());
    cv::Mat pieces;
    return cv::connectedComponents(drawn("سلم", {.size = 24}) > 50, pieces) - 1;
  };
  EXPECT_EXIT(std::_Exit(strokes_without_fonts()), testing::ExitedWithCode(1), "");
}

}  // namespace
}  // namespace arsl
