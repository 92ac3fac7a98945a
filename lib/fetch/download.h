// Downloads that resume, and that count only once their checksum is right.
#pragma once

#include <string>

#include "core/files.h"

namespace arsl {

struct Checksum {
  enum class Kind { sha256, md5 };
  Kind kind = Kind::sha256;
  std::string hex;
};

std::string checksum_of(const fs::path& file, Checksum::Kind kind);

// Does nothing if `target` exists. Safe beside other processes.
void download(const std::string& url, const fs::path& target, const Checksum& expected);

}  // namespace arsl
