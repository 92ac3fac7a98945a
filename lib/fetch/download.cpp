#include "fetch/download.h"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "core/error.h"
#include "core/progress.h"
#include "core/text.h"

namespace arsl {
namespace {

constexpr int max_connections = 5;

size_t size_or_zero(const fs::path& file) { return fs::exists(file) ? fs::file_size(file) : 0; }

// Reconnects after a break, but only while that gains something, so that a dead network fails at once.
void complete(const Request& request, const fs::path& partial, const std::string& title) {
  for (int connection = 1;; ++connection) {
    const size_t before = size_or_zero(partial);
    try {
      http_get_rest(request, partial, title);
      return;
    } catch (const DownloadError&) {
      if (connection == max_connections || size_or_zero(partial) <= before) throw;
    }
  }
}

// Returns the checksum, having removed the file if that is wrong.
std::string complete_and_check(const Request& request, const fs::path& partial, const Checksum& expected,
                               const std::string& title) {
  complete(request, partial, title);
  std::string found = checksum_of(partial, expected.kind);
  if (found != lower_case(expected.hex)) fs::remove(partial);
  return found;
}

}  // namespace

bool is_hex(std::string_view text, size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string checksum_of(const fs::path& file, Checksum::Kind kind) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), &EVP_MD_CTX_free);
  if (EVP_DigestInit(context.get(), kind == Checksum::Kind::md5 ? EVP_md5() : EVP_sha256()) != 1) {
    fail("OpenSSL cannot compute the checksum of {}", file.string());
  }
  const File input(file, File::Mode::read);
  std::vector<std::byte> buffer(1 << 18);
  for (size_t offset = 0, size = input.size(); offset < size; offset += buffer.size()) {
    const auto piece = std::span(buffer).first(std::min(buffer.size(), size - offset));
    input.read_at(offset, piece);
    EVP_DigestUpdate(context.get(), piece.data(), piece.size());
  }
  std::vector<unsigned char> digest(EVP_MD_CTX_get_size(context.get()));
  EVP_DigestFinal(context.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

void download(const Request& request, const fs::path& target, const Checksum& expected, const fs::path& lock,
              const std::string& title) {
  if (fs::exists(target)) return;
  const FileLock held(lock);
  if (fs::exists(target)) return;
  notice("downloading " + title);
  fs::create_directories(fs::absolute(target).parent_path());
  const fs::path partial = target.string() + ".incomplete";
  const bool resumed = size_or_zero(partial) > 0;
  std::string found = complete_and_check(request, partial, expected, title);
  // The fault may have been in the part left by an earlier run.
  if (resumed && !fs::exists(partial)) found = complete_and_check(request, partial, expected, title);
  if (!fs::exists(partial)) {
    throw DownloadError(fmt::format("{} is not the expected file: its checksum is {}, not {}", request.url,
                                    found, expected.hex));
  }
  fs::rename(partial, target);
}

void download(const std::string& url, const fs::path& target, const Checksum& expected) {
  download({.url = url}, target, expected, target.string() + ".lock", target.filename());
}

}  // namespace arsl
