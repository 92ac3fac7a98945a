// What most tests need: scratch folders, expected errors, and the optional outside references.
#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/files.h"

namespace arsl {

// Sets an environment variable, or unsets it, for as long as this lives.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::optional<std::string>& value);
  ~ScopedVariable();
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  std::string name_;
  std::optional<std::string> before_;
};

// An empty folder that is removed afterwards. While it lives, ARSL_CACHE and ARSL_DATA point into it.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }
  // Writes a file and returns its path.
  fs::path write(const fs::path& name, std::string_view bytes) const;

 private:
  fs::path path_;
  ScopedVariable cache_;
  ScopedVariable data_;
};

// EXPECT_THAT([&] { ... }, rejects("text")): an InputError whose message holds the text.
inline auto rejects(const std::string& text) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(text));
}

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs a program without a shell.
Outcome run_program(const std::vector<std::string>& arguments);

// Runs scripts/peers/SCRIPT with the Python in $ARSL_PEER_PYTHON. Throws if it fails; returns what it
// printed.
std::string run_peer(const std::string& script, std::vector<std::string> arguments);

// $ARSL_TEST_DATA/NAME: arsl2018, digits or asl_letters_yolo, unpacked.
fs::path real_data(const std::string& name);

}  // namespace arsl

#define ARSL_SKIP_WITHOUT(variable, what) \
  if (std::getenv(variable) == nullptr) GTEST_SKIP() << "needs " what " (" variable ")"
#define SKIP_WITHOUT_PEERS() ARSL_SKIP_WITHOUT("ARSL_PEER_PYTHON", "the Python peers")
#define SKIP_WITHOUT_REAL_DATA() ARSL_SKIP_WITHOUT("ARSL_TEST_DATA", "the real datasets")
#define SKIP_WITHOUT_DOWNLOADS() ARSL_SKIP_WITHOUT("ARSL_TEST_DOWNLOADS", "pretrained weights from the hub")
