#include "fetch/hub.h"

#include <algorithm>

#include "core/error.h"
#include "core/folders.h"
#include "core/text.h"
#include "fetch/download.h"

namespace arsl {
namespace {

constexpr size_t commit_digits = 40;
constexpr size_t sha256_digits = 64;

// huggingface_hub expands a leading tilde, which a shell leaves alone inside quotes.
std::optional<fs::path> folder_in(const char* variable) {
  const auto folder = environment(variable);
  if (folder && folder->starts_with("~/")) return environment("HOME").value_or("~") + folder->substr(1);
  return folder;
}

std::string folder_name(const std::string& repository) {
  std::string name = "models";
  for (const std::string& piece : split(repository, '/')) name += "--" + piece;
  return name;
}

bool is_offline() {
  const std::string value = lower_case(environment("HF_HUB_OFFLINE").value_or(""));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

Request request_for(const std::string& repository, const std::string& name, const char* timeout_variable) {
  std::string endpoint = environment("HF_ENDPOINT").value_or("https://huggingface.co");
  endpoint.erase(endpoint.find_last_not_of('/') + 1);
  const double seconds = parse_number(environment(timeout_variable).value_or("")).value_or(10);
  return {.url = fmt::format("{}/{}/resolve/main/{}", endpoint, repository, name),
          .token = std::string(trim(environment("HF_TOKEN").value_or(""))),
          .patience = static_cast<long>(std::clamp(seconds, 1.0, 3600.0))};
}

struct Version {
  std::string commit;
  std::string sha256;
};

// Both values become paths, so nothing but a hash is accepted.
Version latest_version(const Request& request) {
  Headers headers = http_head(request);
  std::string etag = headers[headers.contains("x-linked-etag") ? "x-linked-etag" : "etag"];
  if (etag.starts_with("W/")) etag.erase(0, 2);
  std::erase(etag, '"');
  const std::string& commit = headers["x-repo-commit"];
  if (!is_hex(commit, commit_digits) || !is_hex(etag, sha256_digits)) {
    throw DownloadError(
        fmt::format("{} did not answer as a hub does: it gave the commit {:?} and the ETag {:?}", request.url,
                    commit, etag));
  }
  return {commit, etag};
}

}  // namespace

fs::path hub_cache() {
  if (const auto folder = folder_in("HF_HUB_CACHE")) return *folder;
  if (const auto home = folder_in("HF_HOME")) return *home / "hub";
  return user_cache_folder() / "huggingface/hub";
}

std::optional<HubFile> find_cached_hub_file(const std::string& repository, const std::string& name) {
  const fs::path folder = hub_cache() / folder_name(repository);
  if (!fs::exists(folder / "refs/main")) return std::nullopt;
  const std::string commit(trim(read_file(folder / "refs/main")));
  const fs::path path = folder / "snapshots" / commit / name;
  if (!is_hex(commit, commit_digits) || !fs::exists(path)) return std::nullopt;
  // A cache that was copied to a cluster may hold files in place of the links that name their hashes.
  const std::string blob = fs::is_symlink(path) ? fs::read_symlink(path).filename() : "";
  return HubFile{path, is_hex(blob, sha256_digits) ? blob : checksum_of(path, Checksum::Kind::sha256)};
}

HubFile fetch_hub_file(const std::string& repository, const std::string& name) {
  if (const auto cached = find_cached_hub_file(repository, name)) return *cached;
  const std::string title = repository + "/" + name;
  if (is_offline()) {
    throw DownloadError(
        fmt::format("{} is not in {}, and HF_HUB_OFFLINE is set", title, hub_cache().string()));
  }
  const Version version = latest_version(request_for(repository, name, "HF_HUB_ETAG_TIMEOUT"));
  const fs::path folder = hub_cache() / folder_name(repository);
  const fs::path blob = folder / "blobs" / version.sha256;
  const fs::path link = folder / "snapshots" / version.commit / name;
  download(request_for(repository, name, "HF_HUB_DOWNLOAD_TIMEOUT"), blob, {.hex = version.sha256},
           hub_cache() / ".locks" / folder.filename() / (version.sha256 + ".lock"), title);
  create_atomically(link, [&](const fs::path& temporary) {
    fs::create_symlink(blob.lexically_relative(link.parent_path()), temporary);
  });
  write_file(folder / "refs/main", version.commit);
  return {link, version.sha256};
}

}  // namespace arsl
