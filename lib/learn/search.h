// Optimisers that need only a function's values: deer hunting, and random search to judge it by.
#pragma once

#include <functional>
#include <vector>

#include "core/names.h"
#include "core/random.h"

namespace arsl {

enum class SearchMethod { deer_hunting, random };
inline Names names_of(SearchMethod /*unused*/) { return {"deer-hunting", "random"}; }

// Each coordinate runs from −1 at its lower bound to 1 at its upper bound.
using Position = std::vector<double>;

// The cost of each position. They are independent, so they may be tried side by side.
using CostFunction = std::function<std::vector<double>(const std::vector<Position>&)>;

struct SearchBudget {
  int population = 10;
  int iterations = 10;  // counting the first, which is random
};

struct Candidate {
  Position position;
  double cost;
};

// Tries population × iterations positions and returns the first with the lowest cost.
// With one generator, both methods start from the same population.
Candidate search(SearchMethod method, size_t dimensions, const SearchBudget& budget, const CostFunction& cost,
                 Random random);

}  // namespace arsl
