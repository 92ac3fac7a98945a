#include "report/compare.h"

#include <fmt/format.h>

#include "commands.h"

namespace arsl {

void define_compare(CLI::App& command) {
  struct Arguments {
    std::vector<fs::path> folders;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  command.add_option("RUN", arguments->folders, "Folders of runs, or results folders for all their runs")
      ->required();
  command.add_flag("--json", arguments->json, "Print JSON instead of a table");
  command.callback([arguments] { fmt::print("{}", compare_runs(arguments->folders, arguments->json)); });
}

}  // namespace arsl
