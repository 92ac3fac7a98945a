#include "data/split.h"

#include <memory>

#include "commands.h"
#include "core/progress.h"
#include "data/scan.h"
#include "options.h"

namespace arsl {
namespace {

struct SplitArguments {
  DatasetArguments dataset;
  SplitOptions split;
  std::string out;
};

void write_split(const SplitArguments& arguments) {
  check(arguments.split);
  std::error_code absent;
  if (fs::equivalent(arguments.out, arguments.dataset.name, absent)) {
    reject("--out {} would overwrite the dataset", arguments.out);
  }
  if (fs::is_directory(arguments.out)) reject("--out {} is a folder; give a file's name", arguments.out);
  const ScannedDataset dataset = scan_dataset(arguments.dataset.open(), arguments.dataset.skip_bad);
  const Split split = make_split(dataset, arguments.split);
  if (arguments.out.empty()) {
    fmt::print("{}", format_split(dataset, split));
  } else {
    write_file(arguments.out, format_split(dataset, split));
  }
  notice(fmt::format("{} classes: {} train, {} validation, {} test", dataset.classes.size(),
                     samples_in(split, Part::train).size(), samples_in(split, Part::validation).size(),
                     samples_in(split, Part::test).size()));
}

}  // namespace

void define_split(CLI::App& command) {
  const auto arguments = std::make_shared<SplitArguments>();
  SplitOptions& split = arguments->split;
  add_dataset_options(command, arguments->dataset);
  add_enum(command, "--method", split.method,
           "In file order, at random, or as the dataset or --file gives it");
  CLI::Option* ratio =
      command.add_option("--ratio", split.ratio,
                         "TRAIN:TEST or TRAIN:VALIDATION:TEST; 80:10:10 for blocked and 80:20 for random");
  command.add_option("--seed", split.seed, "The seed of a random split")->capture_default_str();
  command.add_option("--file", split.file, "For --method given: a CSV with the columns path and part")
      ->excludes(ratio);
  CLI::Option* folds =
      command.add_option("--folds", split.folds, "Cut into this many folds")->excludes(ratio);
  command.add_option("--fold", split.fold, "The fold to test on, counted from 0")->needs(folds);
  command.add_option("--out", arguments->out, "The CSV to write, in place of standard output");
  add_threads(command);
  command.callback([arguments] { write_split(*arguments); });
}

}  // namespace arsl
