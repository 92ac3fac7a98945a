// Work spread over the cores, on the OpenMP threads that oneDNN and LibTorch also use.
#pragma once

#include <cstddef>
#include <functional>

namespace arsl {

// 0 means every core that this process may use.
void set_thread_count(int count);

// The threads that the caller may use: 1 inside the body of a parallel loop.
int thread_count();

// Calls body(index, worker) for every index, in rising order of start. `worker` is below thread_count(), and
// no two calls with one worker overlap. The first exception stops the loop and is rethrown.
// A loop of one runs on the caller, with every thread still free for the body.
void parallel_for(size_t count, const std::function<void(size_t index, int worker)>& body);
void parallel_for(size_t count, const std::function<void(size_t index)>& body);

}  // namespace arsl
