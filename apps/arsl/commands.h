// Each command adds its options and its action to the subcommand that main made for it.
#pragma once

#include <CLI/CLI.hpp>

namespace arsl {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_failed_gate = 3;

void define_init(CLI::App& command);
void define_doctor(CLI::App& command);
void define_work(CLI::App& command);
void define_run(CLI::App& command);
void define_prepare(CLI::App& command);
void define_audit(CLI::App& command);
void define_split(CLI::App& command);
void define_extract(CLI::App& command);
void define_train(CLI::App& command);
void define_vote(CLI::App& command);
void define_report(CLI::App& command);
void define_compare(CLI::App& command);
void define_evaluate(CLI::App& command);
void define_predict(CLI::App& command);
void define_translate(CLI::App& command);
void define_export(CLI::App& command);
void define_sign(CLI::App& command);
void define_fetch(CLI::App& command);
void define_backbones(CLI::App& command);
void define_bench(CLI::App& command);
void define_cache(CLI::App& command);
void define_keys(CLI::App& command);

}  // namespace arsl
