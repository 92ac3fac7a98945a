#include "commands.h"
#include "studies.h"
#include "study/request.h"

namespace arsl {

void define_run(CLI::App& command) {
  struct Arguments : StudyArguments {
    fs::path config;
  };
  const auto arguments = std::make_shared<Arguments>();
  command
      .add_option("config", arguments->config,
                  "A YAML file (see `arsl keys`), or a shipped config such as quickstart")
      ->required();
  command.add_option("overrides", arguments->overrides, "Settings that replace the config's")
      ->type_name("KEY=VALUE");
  add_study_options(command, *arguments);
  command.callback(
      [arguments] { run_config(find_config(arguments->config), arguments->config.stem(), *arguments); });
}

}  // namespace arsl
