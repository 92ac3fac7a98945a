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

// Makes `count` sums of `length` rows each, leaving out the terms whose factor(sum, row) is zero.
template <typename Factor>
void gather_terms(RowSums& sums, size_t count, size_t length, Factor factor) {
  sums.terms.resize(std::max(sums.terms.size(), count * length));
  sums.starts.resize(count + 1);
  RowSums::Term* terms = sums.terms.data();
  uint32_t end = 0;
  for (size_t sum = 0; sum < count; ++sum) {
    for (size_t row = 0; row < length; ++row) {
      const float value = factor(sum, row);
      terms[end] = {static_cast<uint32_t>(row * panel_width), value};
      end += static_cast<uint32_t>(value != 0);
    }
    sums.starts[sum + 1] = end;
  }
}

// A sum for each column of a matrix, with that column's values as its factors.
inline void gather_columns(RowSums& sums, const Panels& matrix, size_t columns, size_t rows) {
  gather_terms(sums, columns, rows, [&](size_t column, size_t row) {
    return matrix[column / panel_width].row(row)[column % panel_width];
  });
}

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

// The same for only some rows of each unit: those that sum u names. `partial` is working space.
void multiply_chosen(const Panels& input, const RowSums& chosen, const Panels& weights, const Panels& output,
                     hwy::AlignedVector<float>& partial);

// target[i] += sum i of the rows of source
void add_row_sums(const RowSums& sums, const float* source, float* target);

// Updates row i of the weights with sum i of the rows of source as its gradient, which never leaves the
// registers.
void update_by_row_sums(const RowSums& sums, const float* source, const WeightPanel& weights,
                        const Update& update);

}  // namespace arsl
