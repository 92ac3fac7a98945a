// Test-time augmentation.
#pragma once

#include "engine/engine.h"

namespace arsl {

// An engine whose outputs are the mean of those for each picture and for its left-right mirror image.
std::unique_ptr<Engine> with_mirroring(std::unique_ptr<Engine> engine, int size);

}  // namespace arsl
