#include "slurm/resources.h"

#include "core/text.h"

namespace arsl {
namespace {

constexpr double most_gpus = 1024;

bool asks_for_cuda(const Setting& setting) {
  return setting.key == "device" && std::ranges::any_of(setting.values, [](const Items& value) {
           return !value.empty() && value.front().starts_with("cuda");
         });
}

// "COUNT" or "TYPE:COUNT".
std::string gpu_request(const ConfigFile& config) {
  if (!config.slurm.gpus.empty()) return config.slurm.gpus;
  bool cuda = std::ranges::any_of(config.settings, asks_for_cuda);
  for (const GridSettings& grid : config.grids) cuda |= std::ranges::any_of(grid.settings, asks_for_cuda);
  return cuda ? "1" : "0";
}

}  // namespace

int gpus_per_task(const ConfigFile& config) {
  const std::string request = gpu_request(config);
  const double count = parse_number(split(request, ':').back()).value_or(-1);
  if (count < 0 || count > most_gpus || std::floor(count) != count)
    reject("{}: slurm.gpus: '{}' is not a count, or a type and a count such as a100:1", config.name, request);
  return static_cast<int>(count);
}

std::vector<std::string> resource_options(const ConfigFile& config) {
  const SlurmOptions& slurm = config.slurm;
  // Tasks must find the same caches and datasets as this process.
  std::vector<std::string> options{"--export=ALL"};
  for (const std::string& option : slurm.options) {
    if (!option.starts_with("--"))
      reject("{}: slurm.options: '{}' is not of the form --NAME or --NAME=VALUE", config.name, option);
    options.push_back(option);
  }
  const auto add = [&](const char* start, const std::string& value) {
    if (!value.empty()) options.push_back(start + value);
  };
  add("--partition=", slurm.partition);
  add("--account=", slurm.account);
  add("--time=", slurm.time);
  add("--mem=", slurm.memory);
  if (slurm.cpus > 0) add("--cpus-per-task=", std::to_string(slurm.cpus));
  if (gpus_per_task(config) > 0) add("--gres=gpu:", gpu_request(config));
  return options;
}

}  // namespace arsl
