#include "commands.h"
#include "options.h"
#include "studies.h"

namespace arsl {

void define_vote(CLI::App& command) {
  struct Arguments {
    std::vector<fs::path> runs;
    Vote method = Vote::hard;
    fs::path out = "results/vote";
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  command.add_option("runs", arguments->runs, "Run folders, or results folders for all their runs")
      ->required();
  add_enum(command, "--method", arguments->method, "The majority, or the highest mean probability");
  command.add_option("--out", arguments->out, "The results folder")->capture_default_str();
  command.add_flag("--json", arguments->json, "Print JSON instead of tables");
  command.callback([arguments] {
    print_study(run_votes(arguments->runs, {arguments->method}, arguments->out, command_line()),
                arguments->out, arguments->json);
  });
}

}  // namespace arsl
