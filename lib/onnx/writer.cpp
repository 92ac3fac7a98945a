#include "onnx/writer.h"

#include <limits>

#include "core/error.h"
#include "core/hash.h"

namespace arsl::onnx {
namespace {

constexpr int file_format = 8;  // the one that came with this operator set
constexpr int operator_set = 17;

// The field numbers of onnx.proto's messages.
// clang-format off
struct ModelProto { enum { ir_version = 1, producer_name, producer_version, graph = 7, opset_import, metadata_props = 14 }; };
struct OperatorSetIdProto { enum { version = 2 }; };
struct StringStringEntryProto { enum { key = 1, value }; };
struct GraphProto { enum { node = 1, name, initializer = 5, input = 11, output }; };
struct NodeProto { enum { input = 1, output, op_type = 4, attribute }; };
struct AttributeProto { enum { name = 1, f, i, s, ints = 8, type = 20 }; };
struct TensorProto { enum { dims = 1, data_type, name = 8, raw_data }; };
struct ValueInfoProto { enum { name = 1, type }; };
struct TypeProto { enum { tensor_type = 1 }; };
struct TensorTypeProto { enum { elem_type = 1, shape }; };
struct TensorShapeProto { enum { dim = 1 }; };
struct DimensionProto { enum { dim_value = 1, dim_param }; };
// clang-format on

Message& add_integers(Message& message, int field, const Dims& values) {
  for (const int64_t value : values) message.integer(field, value);
  return message;
}

// Adds an attribute's value, and its AttributeType.
struct AttributeEncoder {
  Message& attribute;

  void operator()(float value) const {
    attribute.real(AttributeProto::f, value).integer(AttributeProto::type, 1);
  }
  void operator()(int value) const {
    attribute.integer(AttributeProto::i, value).integer(AttributeProto::type, 2);
  }
  void operator()(const std::string& value) const {
    attribute.bytes(AttributeProto::s, value).integer(AttributeProto::type, 3);
  }
  void operator()(const Dims& values) const {
    add_integers(attribute, AttributeProto::ints, values).integer(AttributeProto::type, 7);
  }
};

Message node_of(const std::string& op, const std::vector<Value>& inputs, const Attributes& attributes) {
  Message node;
  node.bytes(NodeProto::op_type, op);
  for (const Value& input : inputs) node.bytes(NodeProto::input, input);
  for (const auto& [name, value] : attributes) {
    Message attribute;
    std::visit(AttributeEncoder{attribute.bytes(AttributeProto::name, name)}, value);
    node.message(NodeProto::attribute, std::move(attribute));
  }
  return node;
}

Message batch_of(const std::string& name, Type type, const Dims& item) {
  Message shape;
  shape.message(TensorShapeProto::dim, Message().bytes(DimensionProto::dim_param, "batch"));
  for (const int64_t extent : item) {
    shape.message(TensorShapeProto::dim, Message().integer(DimensionProto::dim_value, extent));
  }
  Message tensor;
  tensor.integer(TensorTypeProto::elem_type, static_cast<int>(type))
      .message(TensorTypeProto::shape, std::move(shape));
  return Message()
      .bytes(ValueInfoProto::name, name)
      .message(ValueInfoProto::type, Message().message(TypeProto::tensor_type, std::move(tensor)));
}

}  // namespace

Value Writer::input(const std::string& name, Type type, const Dims& shape) {
  graph_.message(GraphProto::input, batch_of(name, type, shape));
  return name;
}

void Writer::output(const std::string& name, const Value& value, Type type, const Dims& shape) {
  graph_.message(GraphProto::node, node_of("Identity", {value}, {}).bytes(NodeProto::output, name));
  graph_.message(GraphProto::output, batch_of(name, type, shape));
}

Value Writer::floats(const Dims& shape, std::span<const float> values) {
  return constant(Type::f32, shape, bytes_of(values));
}

Value Writer::integers(const Dims& values) {
  return constant(Type::i64, {std::ssize(values)}, bytes_of(values));
}

Value Writer::constant(Type type, const Dims& shape, std::string_view bytes) {
  Message tensor;
  add_integers(tensor, TensorProto::dims, shape);
  tensor.integer(TensorProto::data_type, static_cast<int>(type)).bytes(TensorProto::raw_data, bytes);
  return once(std::move(tensor), "Constant", TensorProto::name, GraphProto::initializer);
}

Value Writer::apply(const std::string& op, const std::vector<Value>& inputs, const Attributes& attributes) {
  return once(node_of(op, inputs, attributes), op, NodeProto::output, GraphProto::node);
}

Value Writer::once(Message message, const std::string& kind, int name_field, int graph_field) {
  std::string key;
  for (const std::string& piece : message.pieces()) key += hash_hex(piece);
  const auto [entry, is_new] = names_.emplace(key, fmt::format("{}_{}", kind, names_.size()));
  if (is_new) graph_.message(graph_field, std::move(message.bytes(name_field, entry->second)));
  return entry->second;
}

void Writer::save(const fs::path& file, const std::string& arsl_version,
                  const std::map<std::string, std::string>& metadata) && {
  Message model;
  model.integer(ModelProto::ir_version, file_format)
      .bytes(ModelProto::producer_name, "arsl")
      .bytes(ModelProto::producer_version, arsl_version)
      .message(ModelProto::graph, std::move(graph_.bytes(GraphProto::name, "arsl")))
      .message(ModelProto::opset_import, Message().integer(OperatorSetIdProto::version, operator_set));
  for (const auto& [key, value] : metadata) {
    model.message(
        ModelProto::metadata_props,
        Message().bytes(StringStringEntryProto::key, key).bytes(StringStringEntryProto::value, value));
  }
  if (model.size() > std::numeric_limits<int32_t>::max()) {
    reject("the model takes {} MiB, and an ONNX file holds less than 2048; export its members one by one",
           model.size() >> 20);
  }
  write_file(file, std::vector<std::string_view>(model.pieces().begin(), model.pieces().end()));
}

}  // namespace arsl::onnx
