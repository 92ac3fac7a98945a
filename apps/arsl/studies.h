// What the commands that make a results folder share.
#pragma once

#include <CLI/CLI.hpp>
#include <nlohmann/json_fwd.hpp>

#include "study/study.h"

namespace arsl {

// Notes the arguments, which a report shows so that a reader can repeat it.
void remember_command_line(const std::vector<std::string>& arguments);
const std::string& command_line();

std::string shell_quoted(const std::string& argument);

struct StudyArguments {
  std::vector<std::string> overrides;
  std::vector<std::string> option_overrides;  // options such as --seed, which stand for the key of that name
  fs::path out;
  bool json = false;
  bool dry_run = false;
  bool slurm = false;
};

void add_study_options(CLI::App& command, StudyArguments& arguments);

// Runs the config, submits it, or lists its runs. `name` names the default results folder.
void run_config(const fs::path& file, const std::string& name, const StudyArguments& arguments);

// Prints the tables or JSON, and exits with 1 if a run failed.
void print_study(const StudyResult& result, const fs::path& results, bool json);

nlohmann::json json_of(const std::vector<FailedRun>& failures);

// Prints the reasons, and exits with 1, if there are any.
void exit_if_failed(const std::vector<FailedRun>& failures);

}  // namespace arsl
