#include "commands.h"
#include "core/text.h"
#include "study/slurm_options.h"

namespace arsl {
namespace {

void list_keys(bool markdown) {
  RunConfig defaults;
  SlurmOptions slurm;
  std::vector<Key> keys = keys_of(defaults);
  std::ranges::copy(keys_of(slurm), std::back_inserter(keys));
  std::vector<std::vector<std::string>> rows{{"Key", "Default", "Meaning"}};
  if (markdown) rows.push_back({"---", "---", "---"});
  const auto code = [&](const std::string& text) {
    return markdown && !text.empty() ? "`" + text + "`" : text;
  };
  for (const Key& key : keys) rows.push_back({code(key.name), code(key.text()), key.help});
  if (!markdown) {
    fmt::print("{}", format_columns(rows));
    return;
  }
  for (const auto& row : rows) fmt::println("| {} |", fmt::join(row, " | "));
}

}  // namespace

void define_keys(CLI::App& command) {
  const CLI::Option* markdown = command.add_flag("--markdown", "Print a Markdown table");
  command.callback([markdown] { list_keys(markdown->as<bool>()); });
}

}  // namespace arsl
