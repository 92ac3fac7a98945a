// The safetensors format: checkpoints, features and models.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/tensor.h"

namespace arsl {

using Metadata = std::map<std::string, std::string>;

// Validates the header on opening (InputError, naming the file), then reads only the tensors asked for.
class SafetensorsReader {
 public:
  explicit SafetensorsReader(const fs::path& path);

  const Metadata& metadata() const { return metadata_; }
  std::vector<std::string> names() const;
  bool contains(const std::string& name) const { return entries_.contains(name); }
  const Dims& shape(const std::string& name) const { return entry(name).shape; }

  // F32, F16, BF16 or F64, as f32.
  Tensor floats(const std::string& name) const;
  // I64.
  std::vector<int64_t> integers(const std::string& name) const;
  // Every floating-point tensor whose name starts with `prefix`, named without it.
  Tensors floats_under(const std::string& prefix) const;

 private:
  struct Entry {
    std::string type;
    Dims shape;
    size_t begin;
    size_t end;
  };
  void parse_header(const std::string& header, size_t data_size);
  const Entry& entry(const std::string& name) const;
  template <typename Element>
  std::vector<Element> read(const Entry& entry) const;

  fs::path path_;
  File file_;
  size_t data_start_ = 0;
  std::map<std::string, Entry> entries_;
  Metadata metadata_;
};

// Keeps views, not copies: whatever is added must outlive `save`.
class SafetensorsWriter {
 public:
  void add(const std::string& name, const Tensor& tensor);
  void add(const std::string& name, const std::vector<int64_t>& integers);
  void add_under(const std::string& prefix, const Tensors& tensors);
  void add(const std::string&, Tensor&&) = delete;
  void add(const std::string&, std::vector<int64_t>&&) = delete;
  void add_under(const std::string&, Tensors&&) = delete;

  // Atomic, and the same bytes for the same contents.
  void save(const fs::path& path, const Metadata& metadata = {}) const;

 private:
  struct Entry {
    std::string name;
    std::string type;
    Dims shape;
    std::string_view bytes;
  };
  std::vector<Entry> entries_;
};

}  // namespace arsl
