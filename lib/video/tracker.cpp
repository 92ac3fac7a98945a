#include "video/tracker.h"

#include <opencv2/core.hpp>

#include "video/frames.h"
#include "video/pixels.h"

namespace arsl {
namespace {

// In seconds.
constexpr double search_interval = 0.95;  // neither following the wrong thing nor missing a hand may last
constexpr double face_memory = 5;         // a head that turns aside is not found, but is still there

constexpr int face_search_side = 192;  // the cascade finds faces of 20 pixels or more

bool is_still(const cv::Mat& changes) {
  return !changes.empty() && cv::countNonZero(changes) < least_hand_share * changes.total();
}

}  // namespace

// Faces cost more to find than hands, so they are sought only to vet a new hand or to keep up with a head.
std::optional<Hand> FaceGuard::search(const cv::Mat& frame, double time, const Find& find) {
  if (time - seen_at_ > face_memory) faces_.clear();
  std::optional<Hand> hand = find(faces_);
  const bool new_hand = hand && iou(vetted_, hand->box) < 0.3F;
  if (new_hand || ((hand || !faces_.empty()) && time - sought_at_ >= search_interval)) {
    sought_at_ = time;
    std::vector<Box> faces = media_functions().find_faces(at_most_quickly(frame, face_search_side));
    if (!faces.empty()) {
      faces_ = std::move(faces);
      seen_at_ = time;
      hand = find(faces_);
    }
  }
  vetted_ = hand ? hand->box : Box{};
  return hand;
}

std::optional<Hand> SkinTracker::track(const cv::Mat& frame, double time) {
  const cv::Mat small = at_most_quickly(frame, scene_side);
  const cv::Mat changes = scenery_.changes(small);
  const bool due = time - searched_at_ >= search_interval;
  std::optional<Hand> hand;
  if (last_ && !due) hand = follow_skin_hand({small, changes, guard_.faces()}, *last_);
  if (!hand && (due || !is_still(changes))) {
    searched_at_ = time;
    hand = guard_.search(
        small, time, [&](const std::vector<Box>& faces) { return find_skin_hand({small, changes, faces}); });
  }
  last_ = hand ? std::optional(hand->box) : std::nullopt;
  scenery_.learn(small, changes, pixels_in(last_.value_or(Box{}), small.size()), time - time_);
  time_ = time;
  return hand;
}

}  // namespace arsl
