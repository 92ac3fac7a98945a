// Numbers at rest: what the stages hand to each other and what files hold.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace arsl {

using Dims = std::vector<int64_t>;

inline size_t element_count(const Dims& shape) {
  return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies<>());
}

// Row-major f32.
struct Tensor {
  Dims shape;
  std::vector<float> values;

  Tensor() = default;
  explicit Tensor(Dims dims, float fill = 0) : shape(std::move(dims)), values(element_count(shape), fill) {}
  Tensor(Dims dims, std::vector<float> data) : shape(std::move(dims)), values(std::move(data)) {}

  size_t rows() const { return shape.empty() ? 0 : shape[0]; }
  size_t row_size() const { return rows() == 0 ? 0 : values.size() / rows(); }
  std::span<float> row(size_t index) { return std::span(values).subspan(index * row_size(), row_size()); }
  std::span<const float> row(size_t index) const {
    return std::span(values).subspan(index * row_size(), row_size());
  }

  bool operator==(const Tensor&) const = default;
};

using Tensors = std::map<std::string, Tensor>;

// The position of the first largest value.
inline int argmax(std::span<const float> values) {
  size_t best = 0;
  for (size_t i = 1; i < values.size(); ++i) {
    if (values[i] > values[best]) best = i;
  }
  return static_cast<int>(best);
}

}  // namespace arsl
