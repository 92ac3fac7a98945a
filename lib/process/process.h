// Runs another program, with no shell, so that its arguments stay text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace arsl {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

// The first argument is looked up on PATH; nothing comes back if it is not there. `input` must fit a pipe's
// buffer, which is 64 KiB on Linux.
std::optional<Finished> run_program(const std::vector<std::string>& arguments, std::string_view input = {});

}  // namespace arsl
