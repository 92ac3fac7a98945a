#include "runs/tensor_file.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "runs/document.h"

namespace arsl {

RunTensorWriter::RunTensorWriter() : metadata_{{"format_version", std::to_string(results_format)}} {}

void RunTensorWriter::add_texts(const std::string& name, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) metadata_[name].append(text).push_back('\0');
}

void RunTensorWriter::add_origins(const TestOrigins& origins, size_t pictures) {
  if (!fits(origins, pictures)) fail("the origins do not fit the test pictures");
  add_integers("test.groups", origins.groups);
  add_integers("test.leaked", origins.leaked);
  add_texts("test.signers", origins.signers);
}

std::vector<std::string> read_texts(const SafetensorsReader& reader, const std::string& name) {
  const auto found = reader.metadata().find(name);
  return split_at_nul(found == reader.metadata().end() ? std::string_view() : found->second);
}

void read_origins(const SafetensorsReader& reader, TestOrigins& origins) {
  origins.groups = narrowed<int>(reader, "test.groups");
  origins.leaked = narrowed<bool>(reader, "test.leaked");
  origins.signers = read_texts(reader, "test.signers");
}

bool fits(const TestOrigins& origins, size_t pictures) {
  const auto is_whole = [&](const auto& list) { return list.empty() || list.size() == pictures; };
  return is_whole(origins.groups) && is_whole(origins.signers) && is_whole(origins.leaked) &&
         std::ranges::all_of(origins.groups,
                             [&](int group) { return static_cast<size_t>(group) < pictures; });
}

std::vector<std::string> split_at_nul(std::string_view text) {
  std::vector<std::string> pieces;
  for (size_t end = 0; (end = text.find('\0')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    pieces.emplace_back(text.substr(0, end));
  }
  return pieces;
}

bool is_finite_table(const Tensor& tensor, size_t rows, size_t columns) {
  const bool shaped = rows == 0
                          ? tensor.values.empty()
                          : tensor.shape == Dims{static_cast<int64_t>(rows), static_cast<int64_t>(columns)};
  return shaped && std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); });
}

}  // namespace arsl
