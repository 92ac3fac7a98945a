#include "data/drawn_boxes.h"

#include <fmt/ranges.h>

#include <opencv2/core.hpp>

#include "core/error.h"
#include "core/parallel.h"
#include "imaging/decode.h"
#include "imaging/drawn_hands.h"
#include "imaging/resize.h"

namespace arsl {
namespace {

constexpr int quality = 92;
constexpr int pattern_length = 10;

int hands_in(int picture) {
  const int place = picture % pattern_length;
  return place == 9 ? 0 : (place == 4 ? 2 : 1);
}

// Grey, blue or green, as the walls of the drawn hands are.
cv::Mat draw_backdrop(cv::Size size, Random& random) {
  const double level = random.uniform(60, 200);
  cv::Mat_<cv::Vec3b> patches(3, 3);
  for (cv::Vec3b& patch : patches) {
    const double red = random.uniform(0.65, 1);
    const double blue = random.uniform(0.9, 1.2);
    patch = cv::Vec3d(red, 1, blue) * (level * random.uniform(0.85, 1.15));
  }
  return resized(patches, size);
}

// Draws a hand somewhere in `room`, and returns its line of the label file.
std::string add_hand(cv::Mat& scene, const cv::Rect& room, int pose, Random& random) {
  const int side = cvRound(std::min(room.width, room.height) * random.uniform(0.6, 1));
  const int left = room.x + static_cast<int>(random.below(room.width - side + 1));
  const int top = room.y + static_cast<int>(random.below(room.height - side + 1));
  const DrawnHand hand = draw_hand(pose, side, Random(random.bits()));
  hand.picture.copyTo(scene(cv::Rect(left, top, side, side)), hand.mask);
  const cv::Rect2d box = hand.box + cv::Point(left, top);
  return fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}\n", pose, (box.x + box.width / 2) / scene.cols,
                     (box.y + box.height / 2) / scene.rows, box.width / scene.cols, box.height / scene.rows);
}

void draw_part(const fs::path& folder, int count, const DrawnBoxOptions& options) {
  std::vector<int> hands_before(count + 1);
  for (int i = 0; i < count; ++i) hands_before[i + 1] = hands_before[i] + hands_in(i);
  parallel_for(count, [&](size_t index) {
    Random random = Random(options.seed).derive(folder.filename().string()).derive(index);
    cv::Mat scene = draw_backdrop({options.width, options.height}, random);
    const int hands = hands_in(static_cast<int>(index));
    std::string labels;
    for (int hand = 0; hand < hands; ++hand) {
      const cv::Rect room(hand * scene.cols / hands, 0, scene.cols / hands, scene.rows);
      labels += add_hand(scene, room, (hands_before[index] + hand) % options.classes, random);
    }
    write_file(folder / "images" / fmt::format("{}.jpg", index + 1), encode_jpeg(scene, quality));
    write_file(folder / "labels" / fmt::format("{}.txt", index + 1), labels);
  });
}

}  // namespace

void draw_box_dataset(const fs::path& folder, const DrawnBoxOptions& options) {
  std::vector<std::string> names = hand_poses();
  if (options.classes < 1 || options.classes > std::ssize(names))
    fail("there are {} drawn poses, not {}", names.size(), options.classes);
  names.resize(options.classes);
  draw_part(folder / "train", options.train, options);
  draw_part(folder / "valid", options.validation, options);
  draw_part(folder / "test", options.test, options);
  write_file(folder / "data.yaml", fmt::format("nc: {}\nnames: {}\n", names.size(), names));
}

}  // namespace arsl
