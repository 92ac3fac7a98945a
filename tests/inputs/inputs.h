// One small dataset, and every command that reads a dataset.
#pragma once

#include <map>

#include "core/csv.h"
#include "support/blocks.h"
#include "support/program.h"

namespace arsl {

// What a command made of one picture, or of the whole dataset, whatever the files are called.
struct Fact {
  std::string text;
  std::vector<float> numbers;
};
using Facts = std::map<std::string, Fact>;

// Empty if they agree.
std::string first_difference(const Facts& found, const Facts& expected);

class Inputs : public testing::Test {
 protected:
  // In the order that every command must give them.
  static inline const std::vector<std::string> classes{"2", "10", "<script>a|b", "=1+1", "أ (1) [x]"};
  static constexpr int per_class = 8;

  // The command on a dataset, writing under the folder `out`. `train` gets the dataset's features.
  Arguments command(const std::string& name, const fs::path& dataset, const fs::path& out);

  // By command. `predict` is given the pictures that are found in `files`, if that is not empty.
  std::map<std::string, Facts> facts_of(const fs::path& dataset, const fs::path& files = {},
                                        const Arguments& options = {});
  static void expect_same(const std::map<std::string, Facts>& found,
                          const std::map<std::string, Facts>& expected);

  // A run on other pictures of the same classes.
  const fs::path& model();

  fs::path new_folder() { return scratch / fmt::format("folder {}", ++folders_); }
  fs::path new_dataset() { return write_block_pictures(new_folder(), classes, per_class, 0); }

  static inline const std::vector<std::string> readers{"prepare", "split", "extract",
                                                       "audit",   "run",   "evaluate"};
  Scratch scratch;
  fs::path config = scratch.write("study.yaml", block_config);

 private:
  fs::path model_;
  int folders_ = 0;
};

// The content of every file under a folder, by relative path.
std::map<fs::path, std::string> contents_of(const fs::path& folder);

}  // namespace arsl
