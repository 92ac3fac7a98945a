#include "engine/cpu/memory.h"

#include <sys/mman.h>

#include <new>

namespace arsl::cpu {

Floats::Floats(size_t count) : size_(count) {
  constexpr size_t huge_page = 2 << 20;
  const size_t bytes = (count + slack) * sizeof(float);
  size_t mapped = bytes + huge_page;
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mapping_.reset(start, [mapped](void* memory) { munmap(memory, mapped); });
  data_ = static_cast<float*>(std::align(huge_page, bytes, start, mapped));
  madvise(data_, bytes, MADV_HUGEPAGE);  // only a hint
}

float* Floats::at_least(size_t count) {
  if (count > size_) *this = Floats(std::max<size_t>(2 * count, 1 << 19));
  return data_;
}

std::vector<float> with_slack(std::vector<float> values) {
  values.resize(values.size() + slack);
  return values;
}

}  // namespace arsl::cpu
