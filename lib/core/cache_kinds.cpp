#include "core/cache_kinds.h"

#include "core/files.h"
#include "core/folders.h"

namespace arsl {

const std::vector<std::string>& cache_kinds() {
  static const std::vector<std::string> kinds{"features", "prepared",  "crops",   "scans",
                                              "archives", "downloads", "weights", "drawn"};
  return kinds;
}

size_t cached_bytes(const std::string& kind) {
  const fs::path folder = cache_folder() / kind;
  size_t bytes = 0;
  if (!fs::exists(folder)) return bytes;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    std::error_code not_a_file;  // or one that a running study has just renamed
    const size_t size = entry.file_size(not_a_file);
    if (!not_a_file) bytes += size;
  }
  return bytes;
}

}  // namespace arsl
