// Fast content hashes (XXH3) for cache keys and fingerprints. Downloads are checked by SHA-256 instead.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace arsl {

uint64_t hash64(std::string_view bytes);

// 128 bits, as 32 hexadecimal digits.
std::string hash_hex(std::string_view bytes);

// The memory of a vector or span of numbers.
template <typename Range>
std::string_view bytes_of(const Range& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace arsl
