// Files from the Hugging Face hub, in the cache that huggingface_hub also uses.
#pragma once

#include <optional>
#include <string>

#include "core/files.h"
#include "fetch/http.h"

namespace arsl {

struct HubFile {
  fs::path path;
  std::string sha256;
};

fs::path hub_cache();

// Never uses the network.
std::optional<HubFile> find_cached_hub_file(const std::string& repository, const std::string& name);

// The cached file, or else a download of it from the main branch. A failure is a DownloadError.
HubFile fetch_hub_file(const std::string& repository, const std::string& name);

}  // namespace arsl
