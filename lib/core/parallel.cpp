#include "core/parallel.h"

#include <omp.h>

#include <atomic>
#include <exception>

namespace arsl {

// OpenMP holds the count, so that the LibTorch module's copy of this file agrees.
void set_thread_count(int count) { omp_set_num_threads(count > 0 ? count : omp_get_num_procs()); }

int thread_count() { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

void parallel_for(size_t count, const std::function<void(size_t, int)>& body) {
  const int threads = thread_count();
  if (count <= 1 || threads == 1) {
    for (size_t index = 0; index < count; ++index) body(index, 0);
    return;
  }
  std::atomic<size_t> next{0};
  std::atomic_flag failed;
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
  {
    omp_set_num_threads(1);  // so that libraries called from the body plan for one thread
    try {
      for (size_t index = next++; index < count && !failed.test(); index = next++) {
        body(index, omp_get_thread_num());
      }
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  parallel_for(count, [&](size_t index, int /*worker*/) { body(index); });
}

}  // namespace arsl
