#include "video/speller.h"

#include <algorithm>

#include "core/tensor.h"

namespace arsl {
namespace {

constexpr double rounding = 1e-3;      // containers round times to milliseconds
constexpr double release_time = 0.15;  // without a hand: longer than one missed look, shorter than two
constexpr double least_lead = 0.65;    // the share of the window in which a sign must come first
constexpr float still_held = 0.15F;    // a held sign may sink to this share of the leader's probability

// A class with no letter and a longer name, such as "thanks", is a whole word.
bool is_word(const Class& sign) {
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  return sign.letter.empty() && std::ranges::count_if(sign.name, starts_character) > 1;
}

}  // namespace

std::string written_form(const Class& sign) {
  if (sign.letter.empty()) return sign.name;
  return sign.letter == "أ" ? "ا" : sign.letter;
}

Speller::Speller(std::vector<Class> classes, const SpellerOptions& options)
    : classes_(std::move(classes)), options_(options) {}

void Speller::observe(const std::vector<float>& probabilities, double end) {
  if (end <= now_) return;
  window_.push_back({probabilities, now_, end});
  now_ = end;
  while (window_.size() > 1 && window_.front().end <= now_ - options_.window + rounding) window_.pop_front();

  if (!probabilities.empty()) hand_seen_at_ = now_;
  if (now_ - hand_seen_at_ >= options_.pause - rounding) finished_ = text_.size();
  if (holding_) follow_hold(window_.back());
  if (holding_ || probabilities.empty()) return;
  if (const std::optional<Sign> sign = elect()) write(*sign);
}

// A sign is released when the hand leaves, or when it shows something else for most of a window.
void Speller::follow_hold(const Span& span) {
  Sign& sign = signs_.back();
  const double length = span.end - span.start;
  if (span.probabilities.empty()) {
    released_ += (length + rounding) / release_time;
  } else if (span.probabilities[sign.label] < still_held * std::ranges::max(span.probabilities)) {
    released_ += (length + rounding) / (least_lead * options_.window);
  } else {
    released_ = 0;
    held_for_ += length;
    sign.confidence += (span.probabilities[sign.label] - sign.confidence) * length / held_for_;
    sign.end = span.end;
  }
  holding_ = released_ < 1;
}

std::optional<Sign> Speller::elect() const {
  // The frames of the last sign have had their vote.
  const double from = std::max(now_ - options_.window, signs_.empty() ? 0 : signs_.back().end);
  std::vector<float> sums(classes_.size());
  std::vector<double> leading(classes_.size());
  double with_hand = 0;
  for (const Span& span : window_) {
    const double length = span.end - std::max(span.start, from);
    if (span.probabilities.empty() || length <= 0) continue;
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += span.probabilities[i] * length;
    leading[argmax(span.probabilities)] += length;
    with_hand += length;
  }
  const int winner = argmax(sums);
  if (leading[winner] + rounding < least_lead * options_.window) return std::nullopt;
  if (sums[winner] < options_.min_confidence * with_hand) return std::nullopt;
  const auto first = std::ranges::find_if(window_, [&](const Span& span) {
    return span.end > from && !span.probabilities.empty() && argmax(span.probabilities) == winner;
  });
  if (first == window_.end()) return std::nullopt;
  return Sign{winner, written_form(classes_[winner]), first->start, now_, sums[winner] / with_hand};
}

void Speller::write(const Sign& sign) {
  const bool word = is_word(classes_[sign.label]);
  if (!text_.empty() && (word || finished_ == text_.size())) text_ += ' ';
  text_ += sign.text;
  if (word) finished_ = text_.size();
  signs_.push_back(sign);
  holding_ = true;
  released_ = 0;
  held_for_ = sign.end - sign.start;
}

}  // namespace arsl
