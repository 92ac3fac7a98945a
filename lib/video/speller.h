// From what each frame shows to letters and words. Every rule is in seconds, so none depends on the frame
// rate.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/labels.h"

namespace arsl {

struct SpellerOptions {
  double window = 0.4;          // seconds over which frames vote, and so about the shortest hold that is read
  double pause = 1;             // seconds without a hand that end a word
  double min_confidence = 0.4;  // the least mean probability of a sign that is written
};

struct Sign {
  int label = 0;
  std::string text;
  double start = 0;
  double end = 0;
  double confidence = 0;  // the mean over the hold
};

// The class's letter, with أ as ا, or else its name.
std::string written_form(const Class& sign);

class Speller {
 public:
  Speller(std::vector<Class> classes, const SpellerOptions& options);

  // Says what was seen from the end of the last call, or from 0, until `end`: each class's probability, or
  // none if there was no hand.
  void observe(const std::vector<float>& probabilities, double end);

  // Only ever grows, and never ends in a space.
  const std::string& text() const { return text_; }
  const std::vector<Sign>& signs() const { return signs_; }
  // How many bytes of the text are words that have ended.
  size_t finished() const { return finished_; }

 private:
  struct Span {
    std::vector<float> probabilities;
    double start;
    double end;
  };
  void follow_hold(const Span& span);
  std::optional<Sign> elect() const;
  void write(const Sign& sign);

  std::vector<Class> classes_;
  SpellerOptions options_;
  std::deque<Span> window_;
  double now_ = 0;
  double hand_seen_at_ = 0;
  bool holding_ = false;  // the last sign has not been released
  double released_ = 0;   // how far its release has got, from 0 to 1
  double held_for_ = 0;
  std::vector<Sign> signs_;
  std::string text_;
  size_t finished_ = 0;
};

}  // namespace arsl
