// What a dataset's folders hold, as the people who made them see it.
#pragma once

#include <algorithm>
#include <map>
#include <unordered_map>
#include <vector>

#include "core/files.h"

namespace arsl {

// Without what file managers, archivers and notebooks leave behind.
struct Folder {
  fs::path path;
  std::vector<std::string> pictures;  // a path costs several times its text
  std::vector<std::string> other_files;
  std::vector<Folder> children;

  std::string name() const { return path.filename(); }
  bool is_empty() const { return pictures.empty() && other_files.empty() && children.empty(); }
  bool has_nested_pictures() const { return std::ranges::any_of(children, &Folder::has_pictures); }
  bool has_pictures() const { return !pictures.empty() || has_nested_pictures(); }
};

// Its children are named, but not listed.
Folder list_folder(const fs::path& path);
Folder list_tree(const fs::path& path);

// Whatever the name's case. `names` are in lower case.
bool is_among(std::string_view name, std::initializer_list<std::string_view> names);

// Finds files as Windows and macOS would, where neither case nor composition tells names apart.
class FileFinder {
 public:
  // The path as it is spelt on disk; unchanged if there is no such file.
  fs::path find(const fs::path& path);

 private:
  using Paths = std::unordered_map<std::string, std::string>;

  const Paths& names_in(const fs::path& folder);

  std::map<fs::path, Paths> folders_;
};

}  // namespace arsl
