#include "video/speech.h"

#include <csignal>

#include "core/error.h"
#include "core/text.h"
#include "process/process.h"

namespace arsl {
namespace {

constexpr size_t most_at_once = 30'000;  // bytes, which a pipe must hold
constexpr const char* cut_short = "eSpeak NG was interrupted";

// Gives what went wrong, if anything. eSpeak NG exits with 0 even when it has no sound card or cannot write.
std::string run_espeak(const std::vector<std::string>& options, const std::string& input = "") {
  std::vector<std::string> arguments{"espeak-ng", "-v", "ar", "-b", "1"};  // UTF-8 in any locale
  arguments.insert(arguments.end(), options.begin(), options.end());
  const std::optional<Finished> finished = run_program(arguments, input);
  if (!finished) return "speech needs eSpeak NG; on Debian or Ubuntu, run `sudo apt install espeak-ng`";
  if (finished->status == 128 + SIGINT) return cut_short;
  const std::string last_line = split(trim(finished->err), '\n').back();
  if (last_line.starts_with("error:"))
    return fmt::format("eSpeak NG cannot play sound ({}); try --wav", last_line);
  if (finished->status != 0 || last_line.starts_with("Can't")) return "eSpeak NG failed: " + last_line;
  return "";
}

}  // namespace

void write_speech(const std::string& text, const fs::path& wav) {
  create_atomically(wav, [&](const fs::path& temporary) {
    const fs::path script = temporary.string() + ".txt";  // a long text would not fit a pipe
    write_file(script, text + "\n");
    const std::string trouble = run_espeak({"-f", fs::absolute(script), "-w", fs::absolute(temporary)});
    fs::remove(script);
    if (!trouble.empty()) fail("{}", trouble);
  });
}

void Voice::say(const std::string& text) {
  queued_ += text;
  if (speaking_.valid() && speaking_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  collect();
  if (queued_.empty()) return;
  const size_t length = queued_.size() > most_at_once ? queued_.find(' ', most_at_once) : std::string::npos;
  speaking_ = std::async(std::launch::async, [words = queued_.substr(0, length)] {
    return run_espeak({"--stdin"}, words + "\n");
  });
  queued_.erase(0, length);
}

void Voice::finish() {
  while (speaking_.valid()) {
    collect();
    say("");
  }
  if (!trouble_.empty()) fail("{}", trouble_);
}

void Voice::collect() {
  if (speaking_.valid()) trouble_ = speaking_.get();
  if (trouble_ == cut_short) trouble_.clear();  // the Ctrl-C that ends a camera reaches it too
  if (!trouble_.empty()) queued_.clear();
}

}  // namespace arsl
