#include "onnx/message.h"

#include <google/protobuf/io/coded_stream.h>

#include <array>
#include <bit>

namespace arsl::onnx {
namespace {

using Encoder = google::protobuf::io::CodedOutputStream;

enum class WireType { varint = 0, with_length = 2, four_bytes = 5 };

// A field's tag, and then its value or its length.
std::string encoded(int field, WireType type, uint64_t value) {
  std::array<uint8_t, 16> buffer{};
  uint8_t* end = Encoder::WriteTagToArray(field << 3 | static_cast<int>(type), buffer.data());
  end = type == WireType::four_bytes ? Encoder::WriteLittleEndian32ToArray(value, end)
                                     : Encoder::WriteVarint64ToArray(value, end);
  return {buffer.data(), end};
}

}  // namespace

Message& Message::integer(int field, int64_t value) {
  append(encoded(field, WireType::varint, value));
  return *this;
}

Message& Message::real(int field, float value) {
  append(encoded(field, WireType::four_bytes, std::bit_cast<uint32_t>(value)));
  return *this;
}

Message& Message::bytes(int field, std::string_view value) {
  append(encoded(field, WireType::with_length, value.size()));
  append(std::string(value));
  return *this;
}

Message& Message::message(int field, Message nested) {
  append(encoded(field, WireType::with_length, nested.size_));
  for (std::string& piece : nested.pieces_) append(std::move(piece));
  return *this;
}

void Message::append(std::string piece) {
  constexpr size_t worth_joining = 4096;
  size_ += piece.size();
  if (!pieces_.empty() && pieces_.back().size() + piece.size() < worth_joining) {
    pieces_.back() += piece;
  } else {
    pieces_.push_back(std::move(piece));
  }
}

}  // namespace arsl::onnx
