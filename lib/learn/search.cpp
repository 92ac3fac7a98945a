#include "learn/search.h"

#include <algorithm>

namespace arsl {
namespace {

using std::numbers::pi;

struct Hunter {
  Position position;
  double angle = 0;
};

void scatter(Hunter& hunter, Random& random) {
  for (double& coordinate : hunter.position) coordinate = random.uniform(-1, 1);
}

// The paper's update rules, as docs/methods.md reads them. The sign b is drawn for
// each coordinate: with one for all, a hunter could only move along a diagonal.
void hunt(Hunter& hunter, const Position& leader, const Position& successor, int iteration, int iterations,
          Random& random) {
  const double r = random.uniform();
  const double reach = 2 * random.uniform();
  const double p = random.uniform(0, 2);
  const double wind = 2 * pi * r;
  hunter.angle = iteration == 1 ? wind + pi : hunter.angle + wind - pi * r / 8;
  const double spread = std::log(iteration + 1.0 / iterations) / 4;
  const Position& guide = p < 1 && reach < 1 ? successor : leader;
  for (size_t i = 0; i < guide.size(); ++i) {
    double& y = hunter.position[i];
    const double move = p < 1 ? spread * random.uniform(-1, 1) * p * std::abs(reach * guide[i] - y)
                              : p * std::abs(std::cos(hunter.angle) * guide[i] - y);
    y = std::clamp(guide[i] - move, -1.0, 1.0);
  }
}

}  // namespace

Candidate search(SearchMethod method, size_t dimensions, const SearchBudget& budget, const CostFunction& cost,
                 Random random) {
  std::vector<Hunter> hunters(budget.population, {Position(dimensions)});
  std::vector<Candidate> best;  // the leader, then the successor
  for (int iteration = 0; iteration < budget.iterations; ++iteration) {
    std::vector<Position> positions;
    for (Hunter& hunter : hunters) {
      if (method == SearchMethod::random || iteration == 0) {
        scatter(hunter, random);
      } else {
        hunt(hunter, best.front().position, best.back().position, iteration, budget.iterations, random);
      }
      positions.push_back(hunter.position);
    }
    const std::vector<double> costs = cost(positions);
    for (size_t i = 0; i < positions.size(); ++i) best.push_back({positions[i], costs[i]});
    std::ranges::stable_sort(best, {}, &Candidate::cost);
    best.resize(std::min<size_t>(best.size(), 2));
  }
  return best.front();
}

}  // namespace arsl
