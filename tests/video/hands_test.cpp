#include "video/framer.h"
#include "video/frames.h"
#include "video/hand_shape.h"
#include "video/signing.h"
#include "video/tracker.h"

namespace arsl {
namespace {

const cv::Scalar skin(215, 160, 130);

cv::Mat with_noise(const cv::Mat& picture, double deviation, int seed) {
  cv::Mat noise(picture.size(), CV_16SC3);
  cv::RNG(seed + 1).fill(noise, cv::RNG::NORMAL, 0, deviation);
  cv::Mat noisy;
  cv::add(picture, noise, noisy, cv::noArray(), CV_8U);
  return noisy;
}

void draw_face(cv::Mat& frame, cv::Point centre) {
  const auto oval = [&](cv::Point offset, cv::Size axes, double shade) {
    cv::ellipse(frame, centre + offset, axes, 0, 0, 360, skin * shade, cv::FILLED, cv::LINE_AA);
  };
  oval({0, 55}, {18, 30}, 0.85);
  oval({0, 0}, {38, 52}, 1);
  for (const int side : {-1, 1}) {
    oval({16 * side, -11}, {12, 8}, 0.75);
    oval({16 * side, -19}, {11, 2}, 0.35);
    oval({16 * side, -9}, {6, 3}, 0.25);
  }
  oval({0, 0}, {4, 12}, 1.1);
  oval({0, 13}, {8, 3}, 0.6);
  oval({0, 27}, {14, 3}, 0.5);
  cv::GaussianBlur(frame, frame, {3, 3}, 0);
}

TEST(Skin, FindsMostDrawnHandsAnywhereInAStillPicture) {
  int found = 0;
  for (int seed = 0; seed < 24; ++seed) {
    Random random(seed);
    cv::Mat frame = painted_wall();
    const Box truth =
        paste(draw_hand(seed % 8, 150, random), frame, {static_cast<int>(random.below(170)), 90});
    const std::optional<Hand> hand = find_skin_hand({frame});
    found += hand && iou(hand->box, truth) >= 0.5 ? 1 : 0;
  }
  EXPECT_GE(found, 22);
}

TEST(Skin, FollowsAMovingHandPastABoardOfItsOwnColour) {
  cv::Mat room = painted_wall();
  room(cv::Rect(200, 20, 110, 130)) = skin;
  SkinTracker tracker;
  EXPECT_FALSE(tracker.track(with_noise(room, 2, 0), 0));
  const DrawnHand drawn = draw_hand(4, 130, Random(1));
  for (int step = 1; step < 25; ++step) {
    cv::Mat frame = room.clone();
    const Box truth = paste(drawn, frame, {3 * step, 110 - step});
    const std::optional<Hand> hand = tracker.track(with_noise(frame, 2, step), 0.1 * step);
    ASSERT_TRUE(hand) << step;
    EXPECT_GT(iou(hand->box, truth), 0.55) << step;
  }
  EXPECT_FALSE(tracker.track(room, 2.5));
}

TEST(Skin, AWallABallOrNoiseIsNoHand) {
  cv::Mat ball = painted_wall();
  cv::circle(ball, {160, 120}, 60, skin, cv::FILLED);
  cv::Mat door = painted_wall();
  door.colRange(100, 200) = skin;
  for (const cv::Mat& frame : {painted_wall(skin), painted_wall({0, 0, 0}), ball, door,
                               cv::Mat(1, 1, CV_8UC3, skin), cv::Mat(2, 320, CV_8UC3, skin)}) {
    for (const double noise : {0, 3, 40})
      EXPECT_FALSE(find_skin_hand({with_noise(frame, noise, 0)})) << noise;
  }
}

TEST(Skin, AGreyFrameStillShowsItsHand) {
  cv::Mat frame = painted_wall({10, 10, 10});
  const Box truth = paste(draw_hand(4, 200, Random(2)), frame, {60, 40});
  cv::transform(frame.clone(), frame, cv::Matx33f::all(1.F / 3));
  const std::optional<Hand> hand = find_skin_hand({frame});
  ASSERT_TRUE(hand);
  EXPECT_GT(iou(hand->box, truth), 0.5);
}

TEST(Skin, AFaceIsNotAHandEvenWhenItMoves) {
  SkinTracker tracker;
  tracker.track(painted_wall(), 0);
  for (int step = 1; step < 30; ++step) {
    cv::Mat frame = painted_wall();
    draw_face(frame, {220 + step, 90});
    if (step == 1) {
      ASSERT_EQ(media_functions().find_faces(frame).size(), 1);
    }
    const bool signing = step > 15;
    const Box truth = signing ? paste(draw_hand(7, 140, Random(3)), frame, {step, 100}) : Box{};
    const std::optional<Hand> hand = tracker.track(frame, 0.1 * step);
    ASSERT_EQ(hand.has_value(), signing) << step;
    if (hand) {
      EXPECT_GT(iou(hand->box, truth), 0.5) << step;
    }
  }
}

TEST(HandShape, TheForearmIsLeftOutWhicheverSideItComesFrom) {
  cv::Mat mask = cv::Mat::zeros(200, 200, CV_8U);
  cv::Mat hand = mask.clone();
  cv::circle(hand, {100, 75}, 26, 255, cv::FILLED);
  cv::line(hand, {100, 75}, {100, 15}, 255, 10);
  cv::line(mask, {100, 75}, {100, 220}, 255, 34);
  for (int turn = 0; turn < 4; ++turn) {
    const cv::Rect found = cv::boundingRect(without_arm(mask | hand));
    const cv::Rect truth = cv::boundingRect(hand);
    EXPECT_EQ(found & truth, truth);
    EXPECT_LT(found.area(), 1.25 * truth.area());
    for (cv::Mat* layer : {&mask, &hand}) cv::rotate(layer->clone(), *layer, cv::ROTATE_90_CLOCKWISE);
  }
}

TEST(HandShape, BlankAndNoisyFramesHaveNothingThatStandsOut) {
  cv::Mat gradient;
  cv::resize(cv::Mat_<cv::Vec3b>({1, 2}, {cv::Vec3b::all(40), cv::Vec3b::all(200)}), gradient, {64, 64});
  for (int seed = 0; seed < 8; ++seed) {
    for (const cv::Mat& wall :
         {cv::Mat(64, 64, CV_8UC3, cv::Scalar::all(36 * seed)), painted_wall(skin), gradient}) {
      for (const double noise : {0, 5, 30, 200})
        EXPECT_FALSE(stands_out(with_noise(wall, noise, seed))) << noise;
    }
    EXPECT_TRUE(stands_out(with_noise(draw_hand(seed, 128, Random(seed)).picture, 5, seed))) << seed;
  }
}

TEST(Framer, SettlesOnTheViewThatTheModelWasTrainedOn) {
  cv::Mat frame = painted_wall();
  const DrawnHand drawn = draw_hand(4, 150, Random(0));
  Hand hand{paste(drawn, frame, {0, 90}), cv::Mat::zeros(frame.size(), CV_8U)};
  drawn.mask.copyTo(hand.mask(cv::Rect(0, 90, 150, 150)));
  for (const View& trained : views_to_try(true)) {
    size_t classified = 0;
    const auto classify = [&](std::span<const cv::Mat> pictures) {
      Tensor probabilities({std::ssize(pictures), 1});
      for (size_t i = 0; i < pictures.size(); ++i)
        probabilities.values[i] = 1 / (1 + cv::norm(pictures[i], take_view(frame, hand, trained, 16)));
      classified = pictures.size();
      return probabilities;
    };
    Framer framer(classify, views_to_try(true), 16);
    for (int second = 0; second < 20; ++second)
      EXPECT_THAT(framer.read(frame, hand, second), testing::ElementsAre(1));
    EXPECT_EQ(framer.view(), trained);
    EXPECT_EQ(classified, 1);
  }
}

}  // namespace
}  // namespace arsl
