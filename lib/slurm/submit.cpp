#include "slurm/submit.h"

#include <fmt/chrono.h>

#include <random>
#include <set>

#include "core/text.h"
#include "slurm/commands.h"
#include "slurm/resources.h"
#include "study/study.h"
#include "study/sweep.h"

namespace arsl {
namespace {

// The batch's folder and the first task's number are in a job's name, so the queue alone says what is queued,
// even if a submission was killed halfway.
std::string job_name(const std::string& stage, const TaskBatch& batch, size_t first) {
  return fmt::format("arsl-{}.{}.{}", stage, batch.folder().filename().string(), first);
}

std::string new_batch_name() {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return fmt::format("{:%Y%m%d-%H%M%S}-{:08x}", now, std::random_device()());
}

struct QueuedTask : slurm::LiveTask {
  BatchTask pieces;
  bool same_request = false;
};

std::vector<QueuedTask> queued_tasks(const StudyRequest& request, const fs::path& batches) {
  std::vector<QueuedTask> queued;
  for (const slurm::LiveTask& live : slurm::live_tasks()) {
    const std::vector<std::string> name = split(live.name, '.');
    if (name.size() != 3 || !name[0].starts_with("arsl-") || !fs::exists(batches / name[1] / "batch.json"))
      continue;
    const TaskBatch batch(batches / name[1]);
    if (!batch.writes_to(request.results)) continue;  // this folder is a copy of the one that it serves
    BatchTask pieces = batch.task(std::stoul(name[2]) + live.index);
    const bool same_request = pieces.empty() && batch.answers(request);
    queued.push_back({live, std::move(pieces), same_request});
  }
  return queued;
}

// What to do about the missing pieces, given the queue.
struct Agenda {
  std::vector<Piece> pieces;                  // to submit
  std::map<std::string, std::string> makers;  // the task that makes each of the missing features
  std::vector<const QueuedTask*> awaited;     // by the report
  std::vector<std::string> superseded;        // tasks to cancel
};

Agenda agenda_for(const std::vector<Piece>& missing, const std::vector<QueuedTask>& queue) {
  std::set<std::string> wanted;
  for (const Piece& piece : missing) wanted.insert(piece.name);
  Agenda agenda;
  for (const QueuedTask& task : queue) {
    if (!task.pieces.empty() && task.pieces.front().kind == PieceKind::features)
      agenda.makers[task.pieces.front().name] = task.id;
  }
  std::set<std::string> unclaimed = wanted;
  for (const QueuedTask& task : queue) {
    if (std::ranges::none_of(task.pieces, [&](const Piece& piece) { return wanted.contains(piece.name); }))
      continue;
    // Its features failed, and Slurm has yet to notice that it can never start.
    const std::string& features = task.pieces.front().features;
    if (task.pending && wanted.contains(features) && !agenda.makers.contains(features)) {
      agenda.superseded.push_back(task.id);
      continue;
    }
    agenda.awaited.push_back(&task);
    for (const Piece& piece : task.pieces) unclaimed.erase(piece.name);
  }
  std::ranges::copy_if(missing, std::back_inserter(agenda.pieces),
                       [&](const Piece& piece) { return unclaimed.contains(piece.name); });
  std::erase_if(agenda.makers, [&](const auto& maker) { return !wanted.contains(maker.first); });
  // Tasks that can share an array come together.
  std::ranges::stable_sort(agenda.pieces, {}, [&](const Piece& piece) {
    return std::pair(piece.kind, wanted.contains(piece.features) ? piece.features : "");
  });
  return agenda;
}

// Paths reach it as arguments, which no shell reads.
std::string job_script(const ConfigFile& config) {
  return fmt::format(
      "#!/bin/sh\n# Arguments: arsl, the batch's folder, and the number of the array's first task.\n{}"
      "exec \"$1\" work \"$2\" \"$(($3 + ${{SLURM_ARRAY_TASK_ID:-0}}))\" --threads \"{}\"\n",
      gpus_per_task(config) > 0
          ? ""
          : "# Not every cluster hides the GPUs of other jobs.\nexport CUDA_VISIBLE_DEVICES=\n",
      config.slurm.cpus > 0 ? std::to_string(config.slurm.cpus) : "$SLURM_CPUS_ON_NODE");
}

class Submitter {
 public:
  Submitter(TaskBatch batch, const ConfigFile& config, fs::path program, size_t largest_array)
      : batch_(std::move(batch)),
        resources_(resource_options(config)),
        program_(std::move(program)),
        largest_array_(largest_array) {
    write_file(batch_.folder() / "job.sh", job_script(config));
  }

  // The last task is the report.
  std::vector<SubmittedJob> submit_all(const std::vector<BatchTask>& tasks, const Agenda& agenda) {
    makers_ = agenda.makers;
    try {
      for (size_t first = 0; first + 1 < tasks.size();) first += submit_array(tasks, first);
      submit_report(tasks.size() - 1, agenda.awaited);
      slurm::reject_if_stuck(newest_first());
    } catch (const std::exception&) {
      slurm::cancel(newest_first());
      throw;
    }
    return jobs_;
  }

 private:
  // So that cancelling one releases no other.
  std::vector<std::string> newest_first() const {
    std::vector<std::string> ids(jobs_.size());
    std::ranges::transform(jobs_, ids.rbegin(), &SubmittedJob::id);
    return ids;
  }

  std::string dependency_of(const Piece& piece) const {
    const auto maker = makers_.find(piece.features);
    return piece.kind == PieceKind::features || maker == makers_.end() ? "" : "afterok:" + maker->second;
  }

  // Takes as many tasks as can share an array, and returns their count.
  size_t submit_array(const std::vector<BatchTask>& tasks, size_t first) {
    const Piece& leader = tasks[first].front();
    const std::string dependency = dependency_of(leader);
    const auto fits = [&](const BatchTask& task) {
      return !task.empty() && task.front().kind == leader.kind && dependency_of(task.front()) == dependency;
    };
    size_t count = 1;
    while (count < largest_array_ && fits(tasks[first + count])) ++count;
    const std::string id = submit(name_of(leader.kind), first, count, dependency);
    for (size_t i = 0; leader.kind == PieceKind::features && i < count; ++i)
      makers_[tasks[first + i].front().name] = largest_array_ > 0 ? fmt::format("{}_{}", id, i) : id;
    return count;
  }

  // It runs however the others end, and lists what failed.
  void submit_report(size_t number, const std::vector<const QueuedTask*>& awaited) {
    std::set<std::string> ids;
    for (const SubmittedJob& job : jobs_) ids.insert(job.id);
    for (const QueuedTask* task : awaited) ids.insert(task->job);
    submit("report", number, 1, ids.empty() ? "" : fmt::format("afterany:{}", fmt::join(ids, ":")));
  }

  std::string submit(const std::string& stage, size_t first, size_t count, const std::string& dependency) {
    std::vector<std::string> arguments = resources_;
    arguments.push_back("--job-name=" + job_name(stage, batch_, first));
    arguments.push_back(fmt::format("--output={}/{}-{}.log", slurm::in_log_pattern(batch_.folder()), stage,
                                    largest_array_ > 0 ? "%A_%a" : "%j"));
    if (largest_array_ > 0) arguments.push_back(fmt::format("--array=0-{}", count - 1));
    if (!dependency.empty())
      arguments.insert(arguments.end(), {"--dependency=" + dependency, "--kill-on-invalid-dep=yes"});
    arguments.insert(arguments.end(),
                     {batch_.folder() / "job.sh", program_, batch_.folder(), std::to_string(first)});
    return jobs_.emplace_back(SubmittedJob{slurm::submit(arguments), stage, count}).id;
  }

  TaskBatch batch_;
  std::vector<std::string> resources_;
  fs::path program_;
  size_t largest_array_;
  std::map<std::string, std::string> makers_;
  std::vector<SubmittedJob> jobs_;
};

// Whether a new report is needed. If so, it replaces those that wait and comes after those that run.
bool plan_report(Agenda& agenda, const std::vector<QueuedTask>& queue) {
  bool needed = !agenda.pieces.empty();
  if (!needed && std::ranges::none_of(queue, &QueuedTask::same_request)) needed = !queue.empty();
  for (const QueuedTask& task : queue) {
    if (!task.pieces.empty()) continue;
    if (needed && task.pending) {
      agenda.superseded.insert(agenda.superseded.begin(), task.id);  // first, or the rest might release it
    } else {
      agenda.awaited.push_back(&task);
    }
  }
  return needed;
}

}  // namespace

Submission submit_study(const StudyRequest& request, const fs::path& program) {
  // Bad input is found before any download.
  const ConfigFile config = request.read();
  const std::vector<std::string> resources = resource_options(config);
  expand_sweep(config);
  slurm::in_log_pattern(fs::absolute(request.results));
  const size_t largest_array = slurm::largest_array();
  slurm::try_options(resources);
  const MissingWork missing = list_missing(config, request.results);

  // A piece that ends between the two looks is submitted again, and its task finds nothing to do.
  const fs::path batches = request.results / "slurm";
  const FileLock lock(batches / ".lock");
  const std::vector<QueuedTask> queue = queued_tasks(request, batches);
  Agenda agenda = agenda_for(missing.pieces, queue);
  const bool submits = plan_report(agenda, queue);
  Submission submission{.queued_before = agenda.awaited.size(), .impossible = missing.impossible};
  if (!submits) return submission;

  std::vector<BatchTask> tasks =
      group_into_tasks(agenda.pieces, [&](size_t /*heads*/) { return config.slurm.heads_per_task; });
  tasks.emplace_back();
  submission.logs = batches / new_batch_name();
  Submitter submitter(TaskBatch::create(submission.logs, request, tasks), config, program, largest_array);
  submission.jobs = submitter.submit_all(tasks, agenda);
  slurm::cancel(agenda.superseded);
  return submission;
}

}  // namespace arsl
