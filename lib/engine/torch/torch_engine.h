// Inference through LibTorch, on a GPU or a CPU.
#pragma once

#include "engine/engine.h"

namespace arsl {

int cuda_device_count();

std::string libtorch_version();

// The options must be resolved.
std::unique_ptr<Engine> make_torch_engine(const Network& network, int size, const EngineOptions& options);

}  // namespace arsl
