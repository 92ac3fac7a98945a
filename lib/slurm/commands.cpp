#include "slurm/commands.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/error.h"
#include "core/text.h"
#include "process/process.h"

namespace arsl::slurm {
namespace {

// A task that is completing has ended, and only its node is being cleaned.
constexpr std::array<std::string_view, 12> ended_states{
    "BOOT_FAIL", "CANCELLED",     "COMPLETED", "COMPLETING", "DEADLINE",  "FAILED",
    "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED",    "STAGE_OUT", "TIMEOUT"};

constexpr std::array<std::string_view, 3> hopeless_reasons{"BadConstraints", "PartitionConfig",
                                                           "PartitionTimeLimit"};

// Habits from a user's profile that would hide jobs from squeue and scancel, or make sbatch wait.
void drop_personal_defaults() {
  std::vector<std::string> names{"SBATCH_WAIT", "SBATCH_ARRAY_INX"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("SQUEUE_") || text.starts_with("SCANCEL_"))
      names.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

// `first` holds the program's name and its leading arguments.
Finished call(std::vector<std::string> first, const std::vector<std::string>& rest) {
  drop_personal_defaults();
  std::ranges::copy(rest, std::back_inserter(first));
  std::optional<Finished> finished = run_program(first);
  if (!finished)
    reject("--slurm needs Slurm's {}, which is not on PATH; is this a cluster's login node?", first[0]);
  return std::move(*finished);
}

std::string output_of(const std::vector<std::string>& first, const std::vector<std::string>& rest = {}) {
  Finished finished = call(first, rest);
  if (finished.status != 0) fail("{} failed: {}", first[0], trim(finished.err));
  return std::move(finished.out);
}

std::string sbatch(const std::vector<std::string>& first, const std::vector<std::string>& rest) {
  Finished finished = call(first, rest);
  if (finished.status != 0)
    reject("Slurm refused a job; see the config's slurm section: {}", trim(finished.err));
  return std::move(finished.out);
}

// The number in the first of these that reads NAME=NUMBER.
std::optional<size_t> setting_among(const std::vector<std::string>& settings, std::string_view name) {
  for (const std::string& setting : settings) {
    const std::vector<std::string> sides = split(setting, '=');
    if (sides.size() == 2 && lower_case(sides[0]) == name) return parse_number(sides[1]);
  }
  return std::nullopt;
}

}  // namespace

size_t largest_array() {
  const std::vector<std::string> lines = split(output_of({"scontrol", "show", "config"}), '\n');
  const std::optional<size_t> size = setting_among(lines, "maxarraysize");
  if (!size) fail("`scontrol show config` does not give MaxArraySize");
  for (const std::string& line : lines) {
    if (!line.starts_with("SchedulerParameters")) continue;
    const auto tasks = setting_among(split(line.substr(line.find('=') + 1), ','), "max_array_tasks");
    if (tasks) return std::min(*size, *tasks);
  }
  return *size;
}

void try_options(const std::vector<std::string>& options) {
  sbatch({"sbatch", "--test-only", "--wrap=true"}, options);
}

std::string in_log_pattern(const std::string& path) {
  std::string pattern;
  for (const char letter : path) {
    if (letter == '\\')
      reject("Slurm cannot write logs under {}, because of its backslash; choose another --out", path);
    pattern.append(letter == '%' ? 2 : 1, letter);
  }
  return pattern;
}

std::string submit(const std::vector<std::string>& arguments) {
  const std::string reply = sbatch({"sbatch", "--parsable"}, arguments);
  // "ID" or "ID;CLUSTER", after whatever a site's wrapper prints.
  const std::string_view line = trim(reply).substr(trim(reply).rfind('\n') + 1);
  std::string id(line.substr(0, line.find(';')));
  if (!parse_number(id)) fail("sbatch gave no job id, but '{}'", trim(reply));
  return id;
}

std::vector<LiveTask> live_tasks() {
  const std::string listing = output_of(
      {"squeue", "--me", "--all", "--array", "--states=all", "--noheader", "--format=%F|%K|%i|%T|%r|%j"});
  std::vector<LiveTask> tasks;
  for (const std::string& line : split(listing, '\n')) {
    const std::vector<std::string> fields = split(line, '|');
    if (fields.size() != 6 || std::ranges::count(ended_states, fields[3]) > 0) continue;
    // The index of a job that is not an array is "N/A".
    tasks.push_back({fields[0], static_cast<size_t>(parse_number(fields[1]).value_or(0)), fields[2],
                     fields[3] == "PENDING", fields[4], fields[5]});
  }
  return tasks;
}

void reject_if_stuck(const std::vector<std::string>& jobs) {
  for (const LiveTask& task : live_tasks()) {
    if (std::ranges::count(hopeless_reasons, task.reason) > 0 && std::ranges::count(jobs, task.job) > 0) {
      reject(
          "Slurm would never start these jobs ({}); compare the config's slurm section, and above all its "
          "time, with `scontrol show partition`",
          task.reason);
    }
  }
}

void cancel(const std::vector<std::string>& ids) {
  // Quiet about jobs that have ended meanwhile.
  if (!ids.empty()) output_of({"scancel", "--quiet"}, ids);
}

}  // namespace arsl::slurm
