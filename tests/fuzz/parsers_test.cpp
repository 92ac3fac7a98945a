#include "fuzz/parsers.h"

#include "support/support.h"

namespace arsl {
namespace {

// A fuzzer whose seeds are refused never gets past a parser's first lines.
TEST(FuzzedParsers, AcceptTheirSeeds) {
  for (const FuzzedParser& parser : fuzzed_parsers()) {
    const Scratch scratch;
    for (const std::string& seed : parser.seeds(scratch.path()))
      EXPECT_NO_THROW(parser.parse(seed, scratch.path())) << parser.name;
  }
}

}  // namespace
}  // namespace arsl
