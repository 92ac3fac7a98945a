// The arithmetic of a dense layer, with the vector width chosen at run time.
// After ReLU and dropout most of a layer's output gradient is zero, so the backward kernels skip those terms.
#pragma once

#include <cstdint>

#include "learn/dense/panels.h"

namespace arsl {

// Sums of a panel's rows, as a sparse matrix: sum i has the terms from starts[i] to starts[i + 1].
struct RowSums {
  struct Term {
    uint32_t offset;  // of the row, in floats
    float factor;
  };
  std::vector<Term> terms;
  std::vector<uint32_t> starts;

  size_t size() const { return starts.size() - 1; }
};

// One step of an update rule, reduced to constants:
//   gradient += l2 · weight;  first = first_decay · first + first_share · gradient;
//   weight = shrink · weight − rate · first, the last term over √second + epsilon if the rule is adaptive.
struct Update {
  bool adaptive;
  float l2;
  float shrink;
  float rate;
  float first_decay;
  float first_share;
  float second_decay;
  float second_share;
  float epsilon;
};

// A panel of weights and the optimiser's memory of them.
struct WeightPanel {
  float* values;
  float* first;
  float* second;
};

// output[r][u] += input[r] · weights[u]
void multiply(const Panels& input, size_t rows, const Panels& weights, size_t units, const Panels& output);

// target[i] += sum i of the rows of source
void add_row_sums(const RowSums& sums, const float* source, float* target);

// Updates row i of the weights with sum i of the rows of source as its gradient, which never leaves the
// registers.
void update_by_row_sums(const RowSums& sums, const float* source, const WeightPanel& weights,
                        const Update& update);

}  // namespace arsl
