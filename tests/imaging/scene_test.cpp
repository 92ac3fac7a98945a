#include "imaging/scene.h"

#include <opencv2/imgproc.hpp>

#include "imaging/resize.h"
#include "support/support.h"

namespace arsl {
namespace {

constexpr int side = 128;

// A white oval on dark red, away from the middle so that a wrong flip or turn would show.
Scene oval_scene(cv::Size size, int label = 0) {
  const Box box{0.3, 0.42, 0.55, 0.72};
  cv::Mat_<cv::Vec3b> picture(size, cv::Vec3b(20, 0, 0));
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const double across = ((x + 0.5) / size.width - box.left) / box.width() - 0.5;
      const double down = ((y + 0.5) / size.height - box.top) / box.height() - 0.5;
      if (std::hypot(across, down) < 0.5) picture(y, x) = cv::Vec3b::all(255);
    }
  }
  return {picture, {{box, label}}};
}

Scene augmented(const Scene& scene, const AugmentOptions& options, const SceneOptions& more, uint64_t seed) {
  const auto another = [](Random /*unused*/) { return oval_scene({120, 160}, 1); };
  return augment_scene(scene, another, side, options, more, Random(seed));
}

// The boxes of the white patches, in pixels.
std::vector<cv::Rect> ovals_in(const cv::Mat& picture) {
  cv::Mat green;
  cv::extractChannel(picture, green, 1);
  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(green > 120, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  std::vector<cv::Rect> ovals(outlines.size());
  std::ranges::transform(outlines, ovals.begin(), cv::boundingRect);
  return ovals;
}

// How far the worst side of a box is from that of the nearest oval, in pixels.
float slip(const Box& box, const std::vector<cv::Rect>& ovals) {
  float least = INFINITY;
  for (const cv::Rect2f oval : ovals) {
    least = std::min(least, std::max({std::abs(box.left * side - oval.x), std::abs(box.top * side - oval.y),
                                      std::abs(box.right * side - oval.br().x),
                                      std::abs(box.bottom * side - oval.br().y)}));
  }
  return least;
}

TEST(Scene, BoxesStayOnTheHandThroughEveryChange) {
  const std::vector<AugmentOptions> changes{
      {},
      {.shift = 0.15},
      {.rotation = 180},
      {.zoom = 0.4},
      {.shear = 20},
      {.stretch = 0.2},
      {.mirror = 0.5},
      {.brightness = 0.1, .contrast = 0.1, .gamma = 0.1, .colour = 0.3, .blur = 0.005},
      {.shift = 0.05, .rotation = 30, .zoom = 0.2, .shear = 5, .stretch = 0.1, .mirror = 0.5}};
  uint64_t seed = 0;
  for (const cv::Size size : {cv::Size(128, 128), cv::Size(321, 200), cv::Size(70, 101)}) {
    const Scene plain = oval_scene(size);
    for (size_t trial = 0; trial < 8 * changes.size(); ++trial) {
      const bool mosaic = trial / changes.size() % 2 == 1;
      const Scene scene =
          augmented(plain, changes[trial % changes.size()], {0.1, mosaic ? 1.0 : 0.0}, ++seed);
      const std::vector<cv::Rect> ovals = ovals_in(scene.picture);
      ASSERT_EQ(scene.boxes.size(), mosaic ? 4 : 1) << seed;
      ASSERT_EQ(ovals.size(), scene.boxes.size()) << seed;
      EXPECT_EQ(std::ranges::count(scene.boxes, 0, &LabelledBox::label), 1);
      for (const LabelledBox& labelled : scene.boxes) EXPECT_LT(slip(labelled.box, ovals), 1.5) << seed;
    }
  }
}

TEST(Scene, WithNoChangeItIsLetterboxed) {
  const Scene plain = oval_scene({side, 96});
  EXPECT_EQ(cv::norm(augmented(plain, {}, {}, 0).picture, fit_in_square(plain.picture, side)), 0);
}

TEST(Scene, ABoxIsClippedToThePictureOrDropped) {
  const Scene plain = oval_scene({side, side});
  std::map<size_t, int> counts;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const Scene scene = augmented(plain, {.shift = 0.5, .zoom = 0.9}, {}, seed);
    ++counts[scene.boxes.size()];
    for (const LabelledBox& labelled : scene.boxes) {
      EXPECT_EQ(intersection(labelled.box, {0, 0, 1, 1}), labelled.box);
      EXPECT_EQ(ovals_in(scene.picture).size(), 1) << seed;
    }
  }
  EXPECT_GT(counts[0], 0);
  EXPECT_GT(counts[1], 50);
}

TEST(Scene, AnEmptiedPictureKeepsItsWallAndLosesItsHand) {
  Scene plain = oval_scene({side, side});
  const Scene scene = augmented(plain, {}, {.empty = 1}, 0);
  EXPECT_THAT(scene.boxes, testing::IsEmpty());
  EXPECT_EQ(cv::mean(scene.picture), cv::Scalar(20, 0, 0));
  plain.boxes[0].box = {0, 0, 1, 1};
  EXPECT_EQ(cv::norm(augmented(plain, {}, {.empty = 1}, 0).picture), 0);
}

TEST(Scene, ADrawnBackgroundFillsOnlyTheMargins) {
  const Scene plain = oval_scene({side, 64});
  const cv::Mat picture = augmented(plain, {.background = 1}, {}, 0).picture;
  EXPECT_EQ(cv::norm(picture.rowRange(32, 96), plain.picture), 0);
  EXPECT_GT(cv::norm(picture.rowRange(0, 32)), 0);
}

}  // namespace
}  // namespace arsl
