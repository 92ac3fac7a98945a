// Markup that text cannot get into unescaped.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace arsl {

struct Html {
  std::string source;

  Html& operator+=(const Html& more) {
    source += more.source;
    return *this;
  }
};

inline std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      safe += letter;
    } else {
      safe += "&#" + std::to_string(letter) + ';';
    }
  }
  return safe;
}

inline std::string_view escaped(const Html& html) { return html.source; }

template <typename Number>
  requires std::is_arithmetic_v<Number>
Number escaped(Number number) {
  return number;
}

// As fmt::format, but every argument is escaped unless it is Html already.
template <typename... Args>
Html markup(fmt::format_string<decltype(escaped(std::declval<const Args&>()))...> pattern,
            const Args&... args) {
  return {fmt::format(pattern, escaped(args)...)};
}

// Text that keeps its own direction, so that Arabic neither reads backwards nor reorders its neighbours.
inline Html isolated(std::string_view text) {
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) >= 0xD6) return markup("<bdi>{}</bdi>", text);  // from Hebrew on
  }
  return markup("{}", text);
}

inline Html paragraph(std::string_view text) { return markup("<p class=note dir=auto>{}</p>", text); }

}  // namespace arsl
