// The settings of one run, and the config keys that name them.
#pragma once

#include "model/fit.h"

namespace arsl {

// As a detector's backbone, this names its own body.
constexpr std::string_view own_body = "yolo";

struct RunConfig {
  std::vector<std::string> datasets;
  std::string test_dataset;
  std::string features;
  LimitOptions limit;
  bool skip_bad = false;
  PrepareOptions prepare;
  SplitOptions split;
  std::string backbone = "mobilenetv2";
  std::string weights = "pretrained";
  std::string teacher;
  FitOptions fit;
  EngineOptions engine;
  bool one_class = false;  // for a detector
};

// A value as typed: one item, the items of a list, or none for an empty value.
using Items = std::vector<std::string>;

enum class KeyType { text, integer, real };

// A key, bound to its field in one RunConfig.
struct Key {
  const char* name;
  const char* help;
  KeyType type;
  bool is_list;
  std::function<void(const Items&)> set;  // throws InputError saying what it takes
  std::function<Items()> get;

  // Such as "64" or "[256, 128]".
  std::string text() const;
  // A run's id and files leave out the keys of the other task.
  bool serves(ModelTask task) const;
};

std::vector<Key> keys_of(RunConfig& config);

// Throws InputError with the nearest name.
const Key& find_key(const std::vector<Key>& keys, std::string_view name);

// The text of every key that serves the run's task.
std::map<std::string, std::string> settings_of(RunConfig config);

// Throws InputError for settings that cannot go together. `origin` says where a key was set, for the message.
void check(const RunConfig& config, const std::function<std::string(const std::string& key)>& origin);

}  // namespace arsl
