// A protobuf message in its wire format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace arsl::onnx {

// Fields are named by their numbers. Adding one again makes it a repeated field.
class Message {
 public:
  Message& integer(int field, int64_t value);
  Message& real(int field, float value);
  Message& bytes(int field, std::string_view value);
  Message& message(int field, Message nested);

  size_t size() const { return size_; }
  // The encoding is these, one after another. It is kept in pieces so that nesting copies no weights.
  const std::vector<std::string>& pieces() const { return pieces_; }

 private:
  void append(std::string piece);

  std::vector<std::string> pieces_;
  size_t size_ = 0;
};

}  // namespace arsl::onnx
