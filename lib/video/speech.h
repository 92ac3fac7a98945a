// Text to speech, by eSpeak NG's Arabic voice.
#pragma once

#include <future>

#include "core/files.h"

namespace arsl {

// Fails, saying how to get eSpeak NG if that is the cause.
void write_speech(const std::string& text, const fs::path& wav);

// Speaks aloud, in order, without holding up its caller.
class Voice {
 public:
  // Queues the text, which may be empty. Call it often, since the queue moves only then.
  void say(const std::string& text);
  // Waits until all is said, and fails as write_speech does if anything could not be.
  void finish();

 private:
  void collect();

  std::string queued_;
  std::future<std::string> speaking_;
  std::string trouble_;
};

}  // namespace arsl
