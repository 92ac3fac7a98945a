#include "core/safetensors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/hash.h"

namespace arsl {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors data is little-endian");

constexpr uint64_t largest_header = 100'000'000;

size_t element_size(const std::string& type) {
  static const std::map<std::string, size_t> sizes = {
      {"BOOL", 1}, {"U8", 1},  {"I8", 1},  {"F8_E5M2", 1}, {"F8_E4M3", 1}, {"I16", 2}, {"U16", 2}, {"F16", 2},
      {"BF16", 2}, {"I32", 4}, {"U32", 4}, {"F32", 4},     {"I64", 8},     {"U64", 8}, {"F64", 8}};
  const auto found = sizes.find(type);
  if (found == sizes.end()) reject("the type '{}' is unknown", type);
  return found->second;
}

size_t whole_number(const nlohmann::json& value) {
  if (!value.is_number_unsigned() || value.get<uint64_t>() > INT64_MAX)
    reject("a size is not a whole number");
  return value.get<size_t>();
}

float from_half(uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -size : size;
}

template <typename Element, typename Convert>
std::vector<float> converted(const std::vector<Element>& stored, Convert convert) {
  std::vector<float> values(stored.size());
  std::ranges::transform(stored, values.begin(), convert);
  return values;
}

}  // namespace

SafetensorsReader::SafetensorsReader(const fs::path& path) : path_(path), file_(path, File::Mode::read) {
  const size_t size = file_.size();
  try {
    uint64_t length = 0;
    if (size < sizeof length) reject("it holds only {} bytes", size);
    file_.read_at(0, std::as_writable_bytes(std::span(&length, 1)));
    if (length > largest_header || length > size - sizeof length) reject("its header is cut off or too long");
    std::string header(length, '\0');
    file_.read_at(sizeof length, std::as_writable_bytes(std::span(header)));
    data_start_ = sizeof length + length;
    parse_header(header, size - data_start_);
  } catch (const InputError& error) {
    reject("{} is not a valid safetensors file: {}", path.string(), error.what());
  } catch (const nlohmann::json::exception& error) {
    reject("{} is not a valid safetensors file: its header is malformed ({})", path.string(), error.what());
  }
}

void SafetensorsReader::parse_header(const std::string& header, size_t data_size) {
  const auto parsed = nlohmann::json::parse(header);
  std::vector<std::pair<size_t, size_t>> ranges;
  for (const auto& [name, description] : parsed.get_ref<const nlohmann::json::object_t&>()) {
    if (name == "__metadata__") {
      metadata_ = description.get<Metadata>();
      continue;
    }
    const auto& offsets = description.at("data_offsets");
    Entry entry{description.at("dtype"), {}, whole_number(offsets.at(0)), whole_number(offsets.at(1))};
    size_t bytes = element_size(entry.type);
    for (const auto& extent : description.at("shape").get_ref<const nlohmann::json::array_t&>()) {
      entry.shape.push_back(static_cast<int64_t>(whole_number(extent)));
      if (__builtin_mul_overflow(bytes, entry.shape.back(), &bytes)) reject("'{}' is too large", name);
    }
    if (entry.end < entry.begin || entry.end - entry.begin != bytes) {
      reject("the range of '{}' does not match its shape", name);
    }
    ranges.emplace_back(entry.begin, entry.end);
    entries_.emplace(name, std::move(entry));
  }
  std::ranges::sort(ranges);
  size_t covered = 0;
  for (const auto& [begin, end] : ranges) {
    if (begin != covered) reject("its tensors overlap or leave a gap");
    covered = end;
  }
  if (covered != data_size) reject("it should hold {} bytes of data and holds {}", covered, data_size);
}

const SafetensorsReader::Entry& SafetensorsReader::entry(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) reject("{} has no tensor '{}'", path_.string(), name);
  return found->second;
}

template <typename Element>
std::vector<Element> SafetensorsReader::read(const Entry& entry) const {
  std::vector<Element> values(element_count(entry.shape));
  file_.read_at(data_start_ + entry.begin, std::as_writable_bytes(std::span(values)));
  return values;
}

std::vector<std::string> SafetensorsReader::names() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) names.push_back(name);
  return names;
}

Tensor SafetensorsReader::floats(const std::string& name) const {
  const Entry& found = entry(name);
  if (found.type == "F32") return {found.shape, read<float>(found)};
  if (found.type == "F16") return {found.shape, converted(read<uint16_t>(found), from_half)};
  if (found.type == "BF16") {
    const auto widen = [](uint32_t bits) { return std::bit_cast<float>(bits << 16); };
    return {found.shape, converted(read<uint16_t>(found), widen)};
  }
  if (found.type == "F64") {
    return {found.shape,
            converted(read<double>(found), [](double value) { return static_cast<float>(value); })};
  }
  reject("'{}' in {} is {}, not floating point", name, path_.string(), found.type);
}

std::vector<int64_t> SafetensorsReader::integers(const std::string& name) const {
  const Entry& found = entry(name);
  if (found.type != "I64") reject("'{}' in {} is {}, not I64", name, path_.string(), found.type);
  return read<int64_t>(found);
}

Tensors SafetensorsReader::floats_under(const std::string& prefix) const {
  Tensors tensors;
  for (const auto& [name, entry] : entries_) {
    if (name.starts_with(prefix) && (entry.type.starts_with('F') || entry.type == "BF16")) {
      tensors[name.substr(prefix.size())] = floats(name);
    }
  }
  return tensors;
}

void SafetensorsWriter::add(const std::string& name, const Tensor& tensor) {
  entries_.push_back({name, "F32", tensor.shape, bytes_of(tensor.values)});
}

void SafetensorsWriter::add(const std::string& name, const std::vector<int64_t>& integers) {
  // Wider types go first, so that every tensor is aligned for readers that map the file.
  entries_.insert(entries_.begin(), {name, "I64", {std::ssize(integers)}, bytes_of(integers)});
}

void SafetensorsWriter::add_under(const std::string& prefix, const Tensors& tensors) {
  for (const auto& [name, tensor] : tensors) add(prefix + name, tensor);
}

void SafetensorsWriter::save(const fs::path& path, const Metadata& metadata) const {
  nlohmann::json description = nlohmann::json::object();
  if (!metadata.empty()) description["__metadata__"] = metadata;
  std::vector<std::string_view> pieces(2);
  size_t offset = 0;
  for (const Entry& entry : entries_) {
    description[entry.name] = {{"dtype", entry.type},
                               {"shape", entry.shape},
                               {"data_offsets", {offset, offset + entry.bytes.size()}}};
    offset += entry.bytes.size();
    pieces.push_back(entry.bytes);
  }
  std::string header = description.dump();
  header.resize((header.size() + 7) / 8 * 8, ' ');
  const uint64_t length = header.size();
  pieces[0] = bytes_of(std::span(&length, 1));
  pieces[1] = header;
  write_file(path, pieces);
}

}  // namespace arsl
