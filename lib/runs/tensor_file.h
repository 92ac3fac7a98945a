// What probabilities.safetensors and boxes.safetensors have in common: paths, whole numbers and origins.
#pragma once

#include <list>

#include "core/safetensors.h"
#include "runs/trust.h"

namespace arsl {

// Owns the widened numbers, since SafetensorsWriter keeps only views.
class RunTensorWriter {
 public:
  RunTensorWriter();

  // The tensor must outlive `save`.
  void add(const std::string& name, const Tensor& tensor) { tensors_.add(name, tensor); }
  void add_texts(const std::string& name, const std::vector<std::string>& texts);
  void add_origins(const TestOrigins& origins, size_t pictures);

  template <typename Value>
  void add_integers(const std::string& name, const std::vector<Value>& values) {
    if (!values.empty()) tensors_.add(name, widened_.emplace_back(values.begin(), values.end()));
  }

  void save(const fs::path& file) const { tensors_.save(file, metadata_); }

 private:
  SafetensorsWriter tensors_;
  Metadata metadata_;
  std::list<std::vector<int64_t>> widened_;
};

// Empty if the file has no such tensor.
template <typename Value>
std::vector<Value> narrowed(const SafetensorsReader& reader, const std::string& tensor) {
  if (!reader.contains(tensor)) return {};
  const std::vector<int64_t> wide = reader.integers(tensor);
  return {wide.begin(), wide.end()};
}

// Empty if the file has no such list.
std::vector<std::string> read_texts(const SafetensorsReader& reader, const std::string& name);

// Fills in the lists.
void read_origins(const SafetensorsReader& reader, TestOrigins& origins);
bool fits(const TestOrigins& origins, size_t pictures);

std::vector<std::string> split_at_nul(std::string_view text);
bool is_finite_table(const Tensor& tensor, size_t rows, size_t columns);

}  // namespace arsl
