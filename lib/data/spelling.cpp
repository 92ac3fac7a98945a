#include "data/spelling.h"

#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>

#include "core/text.h"

namespace arsl {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; });
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string normalised(std::string_view text, int options) {
  if (is_ascii(text)) return std::string(text);
  utf8proc_uint8_t* bytes = nullptr;
  const auto size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_IGNORE | options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(bytes, &std::free);
  if (size < 0) reject("the name {:?} is not UTF-8; rename it", text);
  return {reinterpret_cast<const char*>(bytes), static_cast<size_t>(size)};
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

std::string with_ascii_digits(std::string text) {
  if (is_ascii(text)) return text;
  for (const std::string_view digits : {"٠١٢٣٤٥٦٧٨٩", "۰۱۲۳۴۵۶۷۸۹"}) {
    for (int digit = 0; digit < 10; ++digit)
      replace_all(text, digits.substr(2 * digit, 2), std::to_string(digit));
  }
  return text;
}

// Each number is written with its length first, which makes the order of bytes that of numbers.
std::string sort_key(std::string_view text, bool with_letters) {
  std::string key;
  key.reserve(2 * text.size() + 8);
  while (!text.empty()) {
    const size_t digits = std::ranges::find_if_not(text, is_digit) - text.begin();
    if (digits > 0) {
      const std::string_view number =
          text.substr(0, digits).substr(std::min(text.find_first_not_of('0'), digits));
      key += {'0', static_cast<char>(std::min<size_t>(number.size() + 1, 255))};
      key += number;
    } else if (with_letters) {
      key += text[0] == '/' ? '\1' : text[0];
    }
    text.remove_prefix(std::max<size_t>(digits, 1));
  }
  return key;
}

}  // namespace

std::string composed(std::string_view text) { return normalised(text, 0); }

std::string class_name(std::string_view typed) {
  std::string name = composed(typed);
  replace_all(name, "\u00A0", " ");
  return std::string(trim(name));
}

std::string bare_name(std::string_view name) {
  std::string bare = lower_case(normalised(name, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD));
  std::erase_if(bare, [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0; });
  return bare;
}

std::string comparable_path(std::string_view typed) {
  std::string path = composed(typed);
  std::ranges::replace(path, '\\', '/');
  return fs::path(path).lexically_normal();
}

std::string natural_key(std::string_view name) {
  const std::string text = composed(name);
  return sort_key(lower_case(with_ascii_digits(text)), true) + '\0' + text;
}

std::string numbers_key(std::string_view name) {
  return sort_key(with_ascii_digits(std::string(name)), false);
}

std::string letter_named(const std::string& name) {
  std::string plain = normalised(name, UTF8PROC_COMPAT);
  replace_all(plain, "\u0640", "");  // heh is often written with a tatweel
  const bool single = plain.size() == 2 && ((plain >= "ء" && plain <= "ي") || (plain >= "٠" && plain <= "٩"));
  return single || plain == "ال" || plain == "لا" ? plain : "";
}

std::optional<Part> part_named(std::string_view word) {
  const std::string name = lower_case(word);
  if (name == "train" || name == "training") return Part::train;
  if (name == "val" || name == "valid" || name == "validation" || name == "dev") return Part::validation;
  if (name == "test" || name == "testing") return Part::test;
  return std::nullopt;
}

}  // namespace arsl
