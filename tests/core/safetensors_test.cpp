#include "core/safetensors.h"

#include "core/hash.h"
#include "core/random.h"
#include "support/support.h"

namespace arsl {
namespace {

std::string file_of(const std::string& header, std::string_view data) {
  const std::array<uint64_t, 1> length{header.size()};
  return std::string(bytes_of(length)) + header + std::string(data);
}

std::string entry(const std::string& type, const std::string& shape, int begin, int end) {
  return fmt::format(R"({{"dtype":"{}","shape":{},"data_offsets":[{},{}]}})", type, shape, begin, end);
}

TEST(Safetensors, RoundTrips) {
  const Scratch scratch;
  const Tensors tensors{{"w", Tensor({2, 2}, {1, 2, 3, 4})}, {"empty", Tensor({0, 3})}};
  const std::vector<int64_t> labels{-1, 1LL << 40};
  SafetensorsWriter writer;
  writer.add_under("net/", tensors);
  writer.add("labels", labels);
  writer.save(scratch / "a", {{"note", "ب"}});
  const SafetensorsReader reader(scratch / "a");
  EXPECT_EQ(reader.floats_under("net/"), tensors);
  EXPECT_EQ(reader.integers("labels"), labels);
  EXPECT_EQ(reader.metadata().at("note"), "ب");
}

TEST(Safetensors, WidensNarrowFloats) {
  const Scratch scratch;
  const std::array<uint16_t, 4> bits{0x3c00, 0xc100, 0x0001, 0xbfc0};
  const std::string header =
      fmt::format(R"({{"h":{},"b":{}}})", entry("F16", "[3]", 0, 6), entry("BF16", "[]", 6, 8));
  const SafetensorsReader reader(scratch.write("a", file_of(header, bytes_of(bits))));
  EXPECT_THAT(reader.floats("h").values, testing::ElementsAre(1.0F, -2.5F, 0x1p-24F));
  EXPECT_THAT(reader.floats("b").values, testing::ElementsAre(-1.5F));
}

TEST(Safetensors, RefusesCorruptFilesByName) {
  const Scratch scratch;
  const auto one = [](const std::string& description) {
    return file_of(R"({"a":)" + description + "}", "12345678");
  };
  for (const std::string& bytes :
       {std::string("abc"), std::string(16, '\xff'), file_of("[]", ""), file_of("{", ""), one("7"),
        one(entry("F32", "[3]", 0, 12)), one(entry("F32", "[1]", 0, 4)), one(entry("F32", "[1]", 4, 8)),
        one(entry("F32", "[3]", 0, 8)), one(entry("F32", "[-2]", 0, 8)), one(entry("F7", "[2]", 0, 8)),
        one(entry("F32", "[4611686018427387906]", 0, 8)),
        one(entry("F32", "[2]", 0, 8) + R"(,"b":)" + entry("F32", "[2]", 0, 8))}) {
    EXPECT_THAT([&] { SafetensorsReader(scratch.write("bad.safetensors", bytes)); },
                rejects("bad.safetensors"))
        << bytes;
  }
}

TEST(Safetensors, ADamagedHeaderIsReadOrRefusedButNeverCrashes) {
  const Scratch scratch;
  const std::string whole = file_of(R"({"a":)" + entry("F32", "[1,2]", 0, 8) + "}", "12345678");
  Random random(0);
  int refused = 0;
  for (int i = 0; i < 500; ++i) {
    std::string bytes = whole;
    bytes[random.below(bytes.size() - 8)] = static_cast<char>(random.below(128));
    try {
      SafetensorsReader(scratch.write("a", bytes)).floats_under("");
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 400);
}

}  // namespace
}  // namespace arsl
