#include "study/request.h"

#include "core/folders.h"

namespace arsl {
namespace {

fs::path configs_folder() { return shipped_folder() / "configs"; }

bool changes_runs(const std::string& setting) {
  const std::string key = setting.substr(0, setting.find_first_of(".="));
  return key != "note" && key != "title" && key != "slurm";
}

}  // namespace

ConfigFile StudyRequest::read() const {
  ConfigFile config = read_config_file(config_file, overrides);
  std::vector<std::string> changes;
  std::ranges::copy_if(overrides, std::back_inserter(changes), changes_runs);
  if (!changes.empty() && !config_file.empty()) {
    config.notes.push_back(
        fmt::format("Changed from {}: {}.", config_file.filename().string(), fmt::join(changes, "; ")));
  }
  return config;
}

fs::path find_config(const fs::path& name) {
  if (fs::exists(name) && !fs::is_directory(name)) return name;
  const std::vector<std::string> names = shipped_config_names();
  for (const std::string& shipped : names) {
    if (name == shipped || name == fmt::format("configs/{}.yaml", shipped)) return shipped_config(shipped);
  }
  reject("cannot read {}: it is neither a file nor one of the shipped configs: {}", name.string(),
         fmt::join(names, ", "));
}

fs::path shipped_config(const std::string& name) { return configs_folder() / (name + ".yaml"); }

std::vector<std::string> shipped_config_names() {
  std::vector<std::string> names;
  for (const fs::path& file : fs::recursive_directory_iterator(configs_folder())) {
    if (file.extension() == ".yaml")
      names.push_back(file.lexically_relative(configs_folder()).replace_extension());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace arsl
