// A head's graph on panels: its weights, its activations and the forward pass.
#pragma once

#include "core/random.h"
#include "graph/graph.h"
#include "learn/dense/kernels.h"

namespace arsl {

class DenseNetwork {
 public:
  struct Layer {
    std::vector<size_t> widths;  // of its output's panels
    Panels output;
    Panels weight;          // dense: a row for each unit, laid out as its input is
    Panels bias;            // dense: one row
    Panels mask;            // dropout
    NodeId dropped_by = 0;  // dense: the dropout that alone reads its ReLU, if there is one
  };

  DenseNetwork(Graph graph, const Tensors& weights);

  // A generator turns dropout on. The result is valid until the next call.
  const std::vector<Tensor>& forward(const Tensor& input, const Random* training);

  // A zeroed matrix for each node's output, in which a concat shares the panels of its parts.
  std::vector<Panels> make_node_matrices(PanelStore& store, size_t rows) const;

  const Graph& graph() const { return graph_; }
  const Layer& layer(NodeId id) const { return layers_[id]; }

 private:
  void reserve(size_t rows);
  void draw_masks(size_t rows, const Random& random);
  void run_dense(NodeId id, size_t rows, bool training);
  void run_dropout(NodeId id, size_t rows, bool training);

  Graph graph_;
  std::vector<Layer> layers_;
  PanelStore weight_store_;
  PanelStore activation_store_;
  size_t capacity_ = 0;
  std::vector<float> drawn_mask_;
  RowSums kept_;
  hwy::AlignedVector<float> partial_sums_;
  std::vector<Tensor> outputs_;
};

// Calls f(a, b, c) on matching values in the first rows of three matrices of one layout, skipping null panels
// of a.
template <typename Function>
void zip_panels(size_t rows, const Panels& a, const Panels& b, const Panels& c, Function f) {
  for (size_t p = 0; p < a.size(); ++p) {
    float* first = a[p].values;
    if (first == nullptr) continue;
    const float* second = b[p].values;
    const float* third = c[p].values;
#pragma omp simd
    for (size_t i = 0; i < rows * panel_width; ++i) f(first[i], second[i], third[i]);
  }
}

}  // namespace arsl
