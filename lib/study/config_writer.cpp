#include "study/config_writer.h"

#include <yaml-cpp/yaml.h>

#include "core/text.h"

namespace arsl {
namespace {

YAML::Node value_of(const Key& key) {
  YAML::Node node = key.is_list ? YAML::Node(key.get()) : YAML::Node(key.get().front());
  node.SetStyle(YAML::EmitterStyle::Flow);
  return node;
}

}  // namespace

std::string format_config(RunConfig config) {
  YAML::Node document;
  for (const Key& key : keys_of(config)) {
    if (!key.serves(config.fit.task)) continue;
    const std::vector<std::string> path = split(key.name, '.');
    (path.size() == 1 ? document[path[0]] : document[path[0]][path[1]]) = value_of(key);
  }
  return YAML::Dump(document) + "\n";
}

std::string format_setting(const Key& key) {
  return fmt::format("{}: {}", key.name, YAML::Dump(value_of(key)));
}

std::string format_vote_config(std::vector<RunConfig> members, Vote vote) {
  YAML::Node document;
  document["vote"] = name_of(vote);
  for (RunConfig& member : members) {
    YAML::Node grid;
    for (const Key& key : keys_of(member)) {
      if (!key.serves(member.fit.task)) continue;
      if (key.is_list) {
        grid[key.name].push_back(value_of(key));
        grid[key.name].SetStyle(YAML::EmitterStyle::Flow);
      } else {
        grid[key.name] = value_of(key);
      }
    }
    document["sweep"].push_back(grid);
  }
  return YAML::Dump(document) + "\n";
}

}  // namespace arsl
