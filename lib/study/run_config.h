// The settings of one run, and the config keys that name them.
#pragma once

#include "model/fit.h"

namespace arsl {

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
};

std::vector<Key> keys_of(RunConfig& config);

// Throws InputError with the nearest name.
const Key& find_key(const std::vector<Key>& keys, std::string_view name);

// Every key's text.
std::map<std::string, std::string> settings_of(RunConfig config);

// Throws InputError for settings that cannot go together. `origin` says where a key was set, for the message.
void check(const RunConfig& config, const std::function<std::string(const std::string& key)>& origin);

}  // namespace arsl
