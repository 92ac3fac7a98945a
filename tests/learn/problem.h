// A small classification problem for the learners and the trainer.
#pragma once

#include "graph/parameters.h"
#include "learn/head.h"
#include "learn/learner.h"

namespace arsl {

constexpr int problem_classes = 5;

// Noise, with a bump at each sample's label.
inline Batch noisy_batch(int64_t rows, int features, Random random) {
  Batch batch{{Tensor({rows, features})}};
  for (float& value : batch.inputs[0].values) value = static_cast<float>(random.normal());
  for (int64_t row = 0; row < rows; ++row) {
    batch.inputs[0].row(row)[batch.labels.emplace_back(random.below(problem_classes))] += 2;
  }
  return batch;
}

inline Network new_head(const HeadOptions& options, int features) {
  const Graph graph = head_graph(options, features, problem_classes);
  return {graph, random_weights(graph, Random(1))};
}

inline Objective plain_objective() { return {.class_weights = std::vector<float>(problem_classes, 1)}; }

}  // namespace arsl
