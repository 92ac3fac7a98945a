// Keeps the results of searches among many thumbnails in $ARSL_CACHE/scans.
#pragma once

#include <functional>
#include <vector>

#include "core/folders.h"
#include "core/hash.h"
#include "data/neighbours.h"

namespace arsl {

// The `count` numbers that `search` gives, which must depend only on `inputs`.
inline std::vector<int> cached_search(std::initializer_list<std::string_view> inputs, size_t count,
                                      const std::function<std::vector<int>()>& search) {
  constexpr size_t least_worth_keeping = 4000;
  if (count < least_worth_keeping) return search();
  std::string key = std::to_string(near_duplicate_limit);
  for (const std::string_view input : inputs) key += hash_hex(input);
  const fs::path path = cache_folder() / "scans" / ("search-" + hash_hex(key));
  if (fs::exists(path) && fs::file_size(path) == count * sizeof(int)) {
    std::vector<int> kept(count);
    File(path, File::Mode::read).read_at(0, std::as_writable_bytes(std::span(kept)));
    return kept;
  }
  std::vector<int> found = search();
  write_file(path, bytes_of(found));
  return found;
}

}  // namespace arsl
