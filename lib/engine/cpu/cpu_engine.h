// Fused inference on a CPU, with oneDNN and Highway.
#pragma once

#include "engine/engine.h"

namespace arsl {

bool cpu_engine_supports(Precision precision);

std::unique_ptr<Engine> make_cpu_engine(const Network& network, int size, Precision precision);

}  // namespace arsl
