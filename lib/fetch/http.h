// The few kinds of HTTP request that downloads need.
#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include "core/files.h"

namespace arsl {

// A file could not be had: the network, the server or the checksum failed.
class DownloadError : public std::runtime_error {
 public:
  explicit DownloadError(const std::string& message, long status = 0)
      : std::runtime_error(message), status_(status) {}

  // The HTTP status of a refusal, such as 403 or 404; 0 for any other failure.
  long status() const { return status_; }

 private:
  long status_;
};

struct Request {
  std::string url;
  std::string token;   // sent as a bearer token, and never along a redirect to another host
  long patience = 30;  // seconds of silence before giving up
};

// By name, in lower case.
using Headers = std::map<std::string, std::string>;

// Follows redirects that name only a path, and stops at any other.
Headers http_head(Request request);

// A short reply, such as a listing.
std::string http_get(const Request& request);

// Asks for the bytes that `file` still lacks and adds them. If the server sends everything, starts again.
void http_get_rest(const Request& request, const fs::path& file, const std::string& title);

}  // namespace arsl
