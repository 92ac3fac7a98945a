#include "commands.h"
#include "options.h"
#include "studies.h"
#include "workers/gpu_workers.h"

namespace arsl {
namespace {

void do_task(const TaskBatch& batch, size_t number) {
  const StudyRequest& request = batch.request();
  const ConfigFile config = request.read();
  const BatchTask task = batch.task(number);
  if (task.empty()) {
    print_study(conclude_study(config, request.results, request.command), request.results, false);
    return;
  }
  for (const Piece& piece : task) notice(fmt::format("Task {}: {}", number, piece.name));
  Planner planner;
  exit_if_failed(do_pieces(planner, task, config.search, request.results));
}

}  // namespace

void define_work(CLI::App& command) {
  const CLI::Option* folder =
      command.add_option("batch", "A folder of tasks that `arsl run` made")->required();
  const CLI::Option* number = command.add_option("task", "Its number [each that no other worker claims]")
                                  ->check(CLI::NonNegativeNumber);
  // CUDA reads it when it starts, which is later.
  command.add_option_function<std::string>(
      "--gpu", [](const std::string& name) { setenv("CUDA_VISIBLE_DEVICES", name.c_str(), 1); },
      "The one GPU to use, as CUDA_VISIBLE_DEVICES names it");
  add_threads(command);
  command.callback([folder, number] {
    const TaskBatch batch(folder->as<std::string>());
    fs::current_path(batch.working_folder());
    if (number->empty()) {
      do_unclaimed_tasks(batch);
    } else {
      do_task(batch, number->as<size_t>());
    }
  });
}

}  // namespace arsl
