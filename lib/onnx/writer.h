// Writes an ONNX file operator by operator.
#pragma once

#include <map>
#include <variant>

#include "core/files.h"
#include "core/tensor.h"
#include "onnx/message.h"

namespace arsl::onnx {

// The name of a tensor in the graph.
using Value = std::string;

// Numbered as in onnx.proto.
enum class Type { f32 = 1, u8 = 2, i64 = 7 };

using Attributes = std::map<std::string, std::variant<int, float, std::string, Dims>>;

// Operators are those of ONNX's operator set 17. A constant or an operation that is added twice is written
// once, so an ensemble's members share a frozen backbone.
class Writer {
 public:
  // Inputs and outputs are batches of any length; `shape` is that of one item.
  Value input(const std::string& name, Type type, const Dims& shape);
  void output(const std::string& name, const Value& value, Type type, const Dims& shape);

  Value floats(const Dims& shape, std::span<const float> values);
  Value scalar(float value) { return floats({}, {&value, 1}); }
  Value integers(const Dims& values);

  Value apply(const std::string& op, const std::vector<Value>& inputs, const Attributes& attributes = {});
  // In the shape, 0 keeps the input's extent and -1 takes the rest.
  Value reshape(const Value& x, const Dims& shape) { return apply("Reshape", {x, integers(shape)}); }
  Value transpose(const Value& x, const Dims& order) { return apply("Transpose", {x}, {{"perm", order}}); }

  // Atomic. Throws InputError past protobuf's limit of 2 GiB.
  void save(const fs::path& file, const std::string& arsl_version,
            const std::map<std::string, std::string>& metadata) &&;

 private:
  Value constant(Type type, const Dims& shape, std::string_view bytes);
  // Adds the message to the graph under a new name, unless an equal one has a name already.
  Value once(Message message, const std::string& kind, int name_field, int graph_field);

  Message graph_;
  std::map<std::string, Value> names_;  // by the hash of what they name
};

}  // namespace arsl::onnx
