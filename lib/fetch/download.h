// Downloads that resume, and that count only once their checksum is right.
#pragma once

#include <string>

#include "core/files.h"
#include "fetch/http.h"

namespace arsl {

struct Checksum {
  enum class Kind { sha256, md5 };
  Kind kind = Kind::sha256;
  std::string hex;
};

std::string checksum_of(const fs::path& file, Checksum::Kind kind);

// Does nothing if `target` exists. Safe beside other processes. A failure is a DownloadError.
void download(const std::string& url, const fs::path& target, const Checksum& expected);

// As above, for a cache that has its own place for locks. `title` is what the user is told is downloading.
void download(const Request& request, const fs::path& target, const Checksum& expected, const fs::path& lock,
              const std::string& title);

// Whether the text is exactly that many lower-case hexadecimal digits, and so is safe in a path.
bool is_hex(std::string_view text, size_t digits);

}  // namespace arsl
