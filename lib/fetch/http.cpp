#include "fetch/http.h"

#include <curl/curl.h>

#include <exception>
#include <memory>
#include <optional>

#include "core/error.h"
#include "core/folders.h"
#include "core/progress.h"
#include "core/text.h"

namespace arsl {
namespace {

constexpr long connect_seconds = 10;
constexpr long max_redirects = 10;
constexpr size_t max_reply_size = 16 << 20;
constexpr long partial_content = 206;
constexpr long range_not_satisfiable = 416;

// One request, with the settings that all of them share.
class Transfer {
 public:
  using Sink = std::function<void(std::string_view)>;

  explicit Transfer(const Request& request) : url_(request.url) {
    set(CURLOPT_URL, url_.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, "arsl");
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, max_redirects);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // do not wait for a name server that never answers
    set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, request.patience);
    for (const char* variable : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
      if (const auto file = environment(variable)) set(CURLOPT_CAINFO, file->c_str());
    }
    if (request.token.empty()) return;
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, request.token.c_str());
  }

  template <typename Value>
  void set(CURLoption option, Value value) {
    const CURLcode code = curl_easy_setopt(handle_.get(), option, value);
    if (code != CURLE_OK) fail("cannot download {}: {}", url_, curl_easy_strerror(code));
  }

  template <typename Value>
  Value get(CURLINFO info) const {
    Value value{};
    curl_easy_getinfo(handle_.get(), info, &value);
    return value;
  }

  long status() const { return get<long>(CURLINFO_RESPONSE_CODE); }

  Headers headers() const {
    Headers all;
    for (curl_header* header = nullptr;
         (header = curl_easy_nextheader(handle_.get(), CURLH_HEADER, -1, header)) != nullptr;) {
      all[lower_case(header->name)] = header->value;
    }
    return all;
  }

  void run(Sink sink) {
    sink_ = std::move(sink);
    set(CURLOPT_WRITEFUNCTION, &receive);
    set(CURLOPT_WRITEDATA, this);
    const CURLcode code = curl_easy_perform(handle_.get());
    if (sink_error_) std::rethrow_exception(sink_error_);
    if (code == CURLE_HTTP_RETURNED_ERROR) {
      throw DownloadError(fmt::format("cannot download {}: the server answered {}", url_, status()),
                          status());
    }
    if (code != CURLE_OK) {
      throw DownloadError(fmt::format("cannot download {}: {}", url_, curl_easy_strerror(code)));
    }
  }

 private:
  // An exception must not unwind through libcurl.
  static size_t receive(char* bytes, size_t /*one*/, size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      transfer.sink_({bytes, count});
      return count;
    } catch (...) {
      transfer.sink_error_ = std::current_exception();
      return CURL_WRITEFUNC_ERROR;
    }
  }

  std::string url_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), &curl_easy_cleanup};
  Sink sink_;
  std::exception_ptr sink_error_;
};

}  // namespace

Headers http_head(Request request) {
  for (long redirects = 0; redirects <= max_redirects; ++redirects) {
    Transfer transfer(request);
    transfer.set(CURLOPT_NOBODY, 1L);
    transfer.set(CURLOPT_FOLLOWLOCATION, 0L);
    transfer.run([](std::string_view) {});
    Headers headers = transfer.headers();
    const char* next = transfer.get<char*>(CURLINFO_REDIRECT_URL);
    const std::string& location = headers["location"];
    if (next == nullptr || !location.starts_with('/') || location.starts_with("//")) return headers;
    request.url = next;
  }
  throw DownloadError(fmt::format("cannot download {}: too many redirects", request.url));
}

std::string http_get(const Request& request) {
  std::string reply;
  Transfer(request).run([&](std::string_view bytes) {
    reply += bytes;
    if (reply.size() > max_reply_size) {
      throw DownloadError(fmt::format("{} sent over {} MiB", request.url, max_reply_size >> 20));
    }
  });
  return reply;
}

void http_get_rest(const Request& request, const fs::path& file, const std::string& title) {
  const File output(file, File::Mode::write);
  size_t offset = output.size();
  Transfer transfer(request);
  if (offset > 0) transfer.set(CURLOPT_RANGE, fmt::format("{}-", offset).c_str());
  std::optional<Progress> progress;
  try {
    transfer.run([&](std::string_view bytes) {
      if (!progress) {
        if (transfer.status() != partial_content) fs::resize_file(file, offset = 0);
        progress.emplace(
            title, std::max<curl_off_t>(0, transfer.get<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T)));
      }
      output.write_at(offset, std::as_bytes(std::span(bytes)));
      offset += bytes.size();
      progress->advance(bytes.size());
    });
  } catch (const DownloadError& error) {
    if (error.status() != range_not_satisfiable) throw;  // which means that nothing is lacking
  }
}

}  // namespace arsl
