#include "video/tracker.h"

#include "imaging/resize.h"
#include "video/frames.h"

namespace arsl {
namespace {

// In seconds.
constexpr double search_interval = 0.95;  // following the wrong thing must not last
constexpr double face_memory = 5;         // a head that turns aside is not found, but is still there

constexpr int face_search_side = 192;  // the cascade finds faces of 20 pixels or more

}  // namespace

std::optional<Hand> HandTracker::track(const cv::Mat& frame, double time) {
  if (time - faces_seen_at_ > face_memory) faces_.clear();
  std::optional<Hand> hand;
  if (follows_ && last_ && time - searched_at_ < search_interval)
    hand = follow_skin_hand(frame, faces_, *last_);
  if (!hand) hand = search(frame, time);
  last_ = hand ? std::optional(hand->box) : std::nullopt;
  return hand;
}

// Faces cost more to find than hands, so they are sought only to vet a new hand or to keep up with a head.
std::optional<Hand> HandTracker::search(const cv::Mat& frame, double time) {
  searched_at_ = time;
  std::optional<Hand> hand = find_(frame, faces_);
  const bool new_hand = hand && (!last_ || iou(*last_, hand->box) < 0.3F);
  const bool due = (hand || !faces_.empty()) && time - faces_sought_at_ >= search_interval;
  if (!new_hand && !due) return hand;

  faces_sought_at_ = time;
  std::vector<Box> faces = media_functions().find_faces(at_most(frame, face_search_side));
  if (faces.empty()) return hand;
  faces_ = std::move(faces);
  faces_seen_at_ = time;
  return find_(frame, faces_);
}

}  // namespace arsl
