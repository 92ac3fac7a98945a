// What the cache folder holds.
#pragma once

#include <string>
#include <vector>

namespace arsl {

// Its subfolders. Only these are ever removed, since $ARSL_CACHE may name a folder that holds other things.
const std::vector<std::string>& cache_kinds();

size_t cached_bytes(const std::string& kind);

}  // namespace arsl
