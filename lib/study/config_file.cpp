#include "study/config_file.h"

#include <yaml-cpp/yaml.h>

#include <set>

#include "core/text.h"

namespace arsl {
namespace {

constexpr size_t largest_file = 1 << 20;
// Aliases can make a small file stand for billions of values.
constexpr size_t most_values = 500'000;
constexpr size_t largest_expansion = 16 << 20;

// Replaces the setting for a key, or adds it.
void put(std::vector<Setting>& settings, const Setting& setting) {
  const auto found = std::ranges::find(settings, setting.key, &Setting::key);
  if (found == settings.end()) {
    settings.push_back(setting);
  } else {
    *found = setting;
  }
}

// Reads one source of settings, a file or an override, into the config.
class Reader {
 public:
  Reader(ConfigFile& config, std::string source, bool is_override)
      : config_(config), source_(std::move(source)), is_override_(is_override) {}

  void read_document(const YAML::Node& document) {
    if (!document.IsNull() && !document.IsMap())
      reject("{}: a config is a list of 'key: value' lines", source_);
    for_each_entry(document, "", std::bind_front(&Reader::read_entry, this));
  }

 private:
  struct Entry {
    std::string key;
    YAML::Node value;
    std::string origin;
  };

  [[noreturn]] static void refuse(const Entry& entry, std::string_view reason) {
    reject("{}: {}: {}", entry.origin, entry.key, reason);
  }

  // Visits the values under a map by their dotted keys. The file's sweep stays whole, since its shape
  // matters.
  void for_each_entry(const YAML::Node& map, const std::string& prefix,
                      const std::function<void(const Entry&)>& visit) {
    std::set<std::string> seen;
    const std::function<void(const YAML::Node&, const std::string&)> walk = [&](const auto& node,
                                                                                const auto& path) {
      for (const auto& pair : node) {
        const Entry entry{path + pair.first.Scalar(), pair.second,
                          is_override_ ? source_ : fmt::format("{}:{}", source_, pair.first.Mark().line + 1)};
        count(entry.key);
        if (!seen.insert(entry.key).second) refuse(entry, "the key is set twice");
        if (entry.value.IsMap() && entry.key != "sweep" && std::ranges::count(entry.key, '.') < 3) {
          walk(entry.value, entry.key + ".");
        } else if (!entry.value.IsNull() || !is_section(entry.key)) {
          visit(entry);
        }
      }
    };
    walk(map, prefix);
  }

  bool is_section(const std::string& name) const {
    return std::ranges::any_of(
        keys_, [&](const Key& key) { return std::string_view(key.name).starts_with(name + "."); });
  }

  void count(const std::string& text) {
    ++values_;
    bytes_ += text.size();
    if (values_ > most_values || bytes_ > largest_expansion) {
      reject("{} expands to more than {} values or {} MiB", source_, most_values, largest_expansion >> 20);
    }
  }

  Items items(const Entry& entry, const YAML::Node& node) {
    Items items;
    const auto add = [&](const YAML::Node& item) {
      if (!item.IsScalar()) refuse(entry, "it takes a value or a plain list here");
      count(items.emplace_back(item.Scalar()));
    };
    if (node.IsSequence()) {
      for (const auto& item : node) add(item);
    } else if (!node.IsNull()) {
      add(node);
    }
    return items;
  }

  std::string text(const Entry& entry) {
    if (entry.value.IsSequence()) refuse(entry, "it takes one value");
    return fmt::to_string(fmt::join(items(entry, entry.value), ""));
  }

  static const Key& key_among(const std::vector<Key>& keys, const Entry& entry, std::string_view name) {
    try {
      return find_key(keys, name);
    } catch (const InputError& error) {
      reject("{}: {}", entry.origin, error.what());
    }
  }

  const Key& key_named(const Entry& entry, std::string_view name) const {
    return key_among(keys_, entry, name);
  }

  void try_value(const Entry& entry, const Key& key, const Items& value) const {
    try {
      key.set(value);
    } catch (const InputError& error) {
      refuse(entry, error.what());
    }
  }

  Setting setting(const Entry& entry, const std::string& name, bool in_sweep) {
    const Key& key = key_named(entry, name);
    Setting setting{name, {}, entry.origin, in_sweep && entry.value.IsSequence()};
    if (setting.swept) {
      for (const auto& value : entry.value) setting.values.push_back(items(entry, value));
      if (setting.values.empty())
        refuse(entry, "the sweep has no value to try; an empty list is written [[]]");
    } else {
      setting.values = {items(entry, entry.value)};
    }
    for (const Items& value : setting.values) try_value(entry, key, value);
    return setting;
  }

  template <typename Enum>
  std::vector<Enum> choices(const Entry& entry) {
    std::vector<Enum> values;
    for (const std::string& item : items(entry, entry.value)) {
      try {
        const Enum value = from_name<Enum>(lower_case(item));
        if (std::ranges::count(values, value) == 0) values.push_back(value);
      } catch (const InputError& error) {
        refuse(entry, error.what());
      }
    }
    return values;
  }

  void read_grid(const Entry& sweep, const YAML::Node& node) {
    if (!node.IsMap()) refuse(sweep, "it takes keys with their lists of values, or a list of such grids");
    GridSettings& grid = config_.grids.emplace_back();
    for_each_entry(node, "", [&](const Entry& entry) {
      if (entry.key == "title") {
        grid.title = text(entry);
      } else {
        grid.settings.push_back(setting(entry, entry.key, true));
      }
    });
  }

  void read_sweep(const Entry& entry) {
    config_.grids.clear();
    if (entry.value.IsSequence()) {
      for (const auto& grid : entry.value) read_grid(entry, grid);
    } else if (!entry.value.IsNull()) {
      read_grid(entry, entry.value);
    }
  }

  // The values replace the key's wherever it is swept. If it is swept nowhere, every grid gains it.
  void sweep_over(const Setting& swept) {
    const auto sweeps_key = [&](const GridSettings& grid) {
      return std::ranges::any_of(grid.settings,
                                 [&](const Setting& other) { return other.key == swept.key && other.swept; });
    };
    const bool anywhere = std::ranges::any_of(config_.grids, sweeps_key);
    if (config_.grids.empty()) config_.grids.emplace_back();
    for (GridSettings& grid : config_.grids) {
      if (!anywhere || sweeps_key(grid)) put(grid.settings, swept);
    }
  }

  void read_range(const Entry& entry, const std::string& name) {
    const Key& key = key_named(entry, name);
    if (key.type == KeyType::text || name.starts_with("split.") || name.starts_with("limit.")) {
      refuse(entry, "a search takes numeric keys that leave the split as it is");
    }
    const Items range = items(entry, entry.value);
    const bool logarithmic = range.size() == 3 && range[2] == "log";
    if (range.size() != 2 && !logarithmic) refuse(entry, "it takes [LOW, HIGH] or [LOW, HIGH, log]");
    for (const std::string& bound : {range[0], range[1]}) try_value(entry, key, {bound});
    const double low = parse_number(range[0]).value_or(0);
    const double high = parse_number(range[1]).value_or(0);
    if (low >= high || (logarithmic && low <= 0))
      refuse(entry, "LOW must be under HIGH, and above 0 for log");
    std::erase_if(config_.search.space, [&](const SearchRange& other) { return other.key == name; });
    config_.search.space.push_back({name, low, high, logarithmic, entry.origin});
  }

  void read_search(const Entry& entry) {
    SearchConfig& search = config_.search;
    if (entry.key == "search" && items(entry, entry.value).empty()) {
      search = {};
    } else if (entry.key == "search.methods") {
      search.methods = choices<SearchMethod>(entry);
    } else if (entry.key == "search.population" || entry.key == "search.iterations") {
      const double number = parse_number(text(entry)).value_or(0);
      if (number < 1 || number > 1000 || std::floor(number) != number)
        refuse(entry, "it takes a whole number from 1 to 1000");
      (entry.key == "search.population" ? search.budget.population : search.budget.iterations) =
          static_cast<int>(number);
    } else if (constexpr std::string_view space = "search.space."; entry.key.starts_with(space)) {
      read_range(entry, entry.key.substr(space.size()));
    } else {
      refuse(entry, "a search has the keys methods, population, iterations and space");
    }
  }

  void read_slurm(const Entry& entry) {
    if (entry.key == "slurm" && items(entry, entry.value).empty()) {
      config_.slurm = {};
    } else {
      const std::vector<Key> keys = keys_of(config_.slurm);
      try_value(entry, key_among(keys, entry, entry.key), items(entry, entry.value));
    }
  }

  void read_entry(const Entry& entry) {
    if (entry.key == "title") {
      config_.title = text(entry);
    } else if (entry.key == "note") {
      std::ranges::copy(items(entry, entry.value), std::back_inserter(config_.notes));
    } else if (entry.key == "vote") {
      config_.votes = choices<Vote>(entry);
    } else if (entry.key == "sweep") {
      read_sweep(entry);
    } else if (constexpr std::string_view sweep = "sweep."; entry.key.starts_with(sweep)) {
      sweep_over(setting(entry, entry.key.substr(sweep.size()), true));
    } else if (entry.key == "search" || entry.key.starts_with("search.")) {
      read_search(entry);
    } else if (entry.key == "slurm" || entry.key.starts_with("slurm.")) {
      read_slurm(entry);
    } else if (is_override_ && entry.value.IsSequence() && !key_named(entry, entry.key).is_list) {
      const Setting swept = setting(entry, entry.key, true);
      sweep_over(swept);
      for (GridSettings& grid : config_.grids) put(grid.settings, swept);
    } else {
      put(config_.settings, setting(entry, entry.key, false));
      if (is_override_) fix_everywhere(entry.key);
    }
  }

  void fix_everywhere(const std::string& key) {
    const auto names_key = [&](const auto& other) { return other.key == key; };
    for (GridSettings& grid : config_.grids) std::erase_if(grid.settings, names_key);
    std::erase_if(config_.search.space, names_key);
  }

  ConfigFile& config_;
  std::string source_;
  bool is_override_;
  RunConfig scratch_;
  std::vector<Key> keys_ = keys_of(scratch_);
  size_t values_ = 0;
  size_t bytes_ = 0;
};

YAML::Node load_yaml(const std::string& text, const std::string& source) {
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(text);
    if (documents.size() > 1) reject("{} holds {} YAML documents; a config is one", source, documents.size());
    return documents.empty() ? YAML::Node() : documents.front();
  } catch (const YAML::Exception& error) {
    // The parser's own words rarely point at these, and an editor does not show them.
    const char* hint = text.find('\t') != std::string::npos ? "; YAML is indented with spaces, not tabs"
                       : text.find("\u00a0") != std::string::npos
                           ? "; a no-break space is not a space to YAML"
                           : "";
    reject("{}:{}: this is not valid YAML: {}{}", source, error.mark.line + 1, error.msg, hint);
  }
}

// A value is YAML only if it is a list, a map or in quotation marks, so that a path may hold any character.
YAML::Node parse_override(const std::string& argument, const std::string& source) {
  const size_t equals = argument.find('=');
  if (equals == std::string::npos || equals == 0)
    reject("'{}' is not an override of the form KEY=VALUE", argument);
  const std::string value = argument.substr(equals + 1);
  const auto between = [&](char open, char close) {
    return value.starts_with(open) && value.ends_with(close);
  };
  const bool is_yaml = between('[', ']') || between('{', '}') || between('"', '"');
  YAML::Node document;
  document[argument.substr(0, equals)] = is_yaml         ? load_yaml(value, source)
                                         : value.empty() ? YAML::Node(YAML::NodeType::Null)
                                                         : YAML::Node(value);
  return document;
}

}  // namespace

ConfigFile read_config_file(const fs::path& file, const std::vector<std::string>& overrides) {
  ConfigFile config{.name = file.empty() ? "the command line" : file.string()};
  if (!file.empty()) {
    if (File(file, File::Mode::read).size() > largest_file)
      reject("{} is over 1 MiB, the limit for a config", config.name);
    Reader(config, config.name, false).read_document(load_yaml(read_text(file), config.name));
  }
  for (const std::string& argument : overrides) {
    if (!is_utf8(argument)) reject("an override is not UTF-8 text");
    const std::string source = fmt::format("override '{}'", argument);
    Reader(config, source, true).read_document(parse_override(argument, source));
  }
  return config;
}

RunConfig read_run_config(const fs::path& file) {
  RunConfig config;
  const std::vector<Key> keys = keys_of(config);
  for (const Setting& setting : read_config_file(file, {}).settings)
    find_key(keys, setting.key).set(setting.values.front());
  return config;
}

}  // namespace arsl
