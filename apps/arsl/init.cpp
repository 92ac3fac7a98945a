#include "commands.h"
#include "core/error.h"
#include "core/files.h"
#include "core/progress.h"
#include "studies.h"
#include "study/first_config.h"

namespace arsl {

void define_init(CLI::App& command) {
  const CLI::Option* dataset =
      command.add_option("dataset", "A folder, an archive, a label CSV or a name with a card")->required();
  const CLI::Option* out = command.add_option("--out", "The file to make [DATASET'S-NAME.yaml]");
  command.callback([dataset, out] {
    const FirstConfig config = first_config(dataset->as<std::string>());
    const fs::path file = out->empty() ? config.dataset_name + ".yaml" : out->as<std::string>();
    if (fs::exists(fs::symlink_status(file)))
      reject("{} exists, and is left as it is; name another file with --out", file.string());
    write_file(file, config.yaml);
    notice(fmt::format("{} Next: arsl run {}", config.findings, shell_quoted(file)));
    fmt::println("{}", file.string());
  });
}

}  // namespace arsl
