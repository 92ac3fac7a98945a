// Runs the built program, for the tests that are compiled with its path as ARSL_PROGRAM.
#pragma once

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "support/support.h"

namespace arsl {

using Arguments = std::vector<std::string>;

inline Arguments operator+(Arguments first, const Arguments& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

inline Outcome arsl(const Arguments& arguments) { return run_program(Arguments{ARSL_PROGRAM} + arguments); }

// Throws unless it succeeds.
inline std::string arsl_output(const Arguments& arguments) {
  const Outcome outcome = arsl(arguments);
  if (outcome.status != 0)
    fail("arsl {} gave {}:\n{}", fmt::join(arguments, " "), outcome.status, outcome.err);
  return outcome.out;
}

inline nlohmann::json arsl_json(const Arguments& arguments) {
  return nlohmann::json::parse(arsl_output(arguments + Arguments{"--json"}));
}

// The folders of the runs that a study finishes.
inline std::vector<fs::path> run_folders(const Arguments& arguments) {
  const nlohmann::json result = arsl_json(arguments);
  std::vector<fs::path> folders;
  for (const nlohmann::json& run : result["runs"])
    folders.push_back(fs::path(result["results"]) / "runs" / run["run"].get<std::string>());
  return folders;
}

// Exit status 2, with each of the texts in the message.
template <typename... Texts>
void expect_refusal(const Arguments& arguments, const Texts&... texts) {
  const Outcome outcome = arsl(arguments);
  EXPECT_EQ(outcome.status, 2) << fmt::format("arsl {}\n{}", fmt::join(arguments, " "), outcome.err);
  for (const std::string& text : Arguments{texts...}) EXPECT_THAT(outcome.err, testing::HasSubstr(text));
}

}  // namespace arsl
