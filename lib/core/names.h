// The names that users type for the values of an enum, written once beside it.
#pragma once

#include <fmt/ranges.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace arsl {

// Beside an enum, define `inline Names names_of(Enum)` to return its names in order.
using Names = std::vector<std::string>;

template <typename Enum>
std::string name_of(Enum value) {
  return names_of(value).at(static_cast<size_t>(value));
}

template <typename Enum>
Enum from_name(std::string_view name) {
  const Names names = names_of(Enum{});
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  reject("'{}' is not one of {}", name, fmt::join(names, ", "));
}

}  // namespace arsl
