// Which patches of a colour picture are the hand.
#pragma once

#include "imaging/patches.h"

namespace arsl {

// Lets each seed settle on the colours and edges around it, and returns the result that looks most like a
// hand, with a second hand if there is one. Empty if none is plausible.
Region best_hand_region(const Patchwork& work, const std::vector<Region>& seeds);

}  // namespace arsl
