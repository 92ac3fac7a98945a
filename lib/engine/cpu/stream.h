// Takes a few pictures through a plan.
#pragma once

#include "engine/cpu/plan.h"

namespace arsl::cpu {

// What one thread keeps from call to call.
struct Worker {
  Floats arena;
  Scratch scratch;
  Floats bands;                 // what passes along a chain
  std::vector<double> seconds;  // spent in each layer
};

// Runs pictures [first, first + count), at most as many as the last phase takes, and fills their rows of
// `results`. The caller is team[0]; any other workers share each large layer of a single picture.
void run_stream(const Plan& plan, std::span<Worker> team, const Pictures& pictures, size_t first, int count,
                std::vector<Tensor>& results);

}  // namespace arsl::cpu
