// The error that separates a user's mistake (exit 2) from any other failure (exit 1).
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace arsl {

// Bad usage or bad input. The message names the thing and, where there is one, the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void reject(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

// A failure that is not the input's fault.
template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw std::runtime_error(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace arsl
