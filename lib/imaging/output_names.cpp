#include "imaging/output_names.h"

#include <map>
#include <set>

#include "core/error.h"
#include "core/text.h"

namespace arsl {
namespace {

// A label CSV may give absolute paths, or ones that climb.
fs::path confined(const fs::path& path) {
  fs::path inside;
  for (const fs::path& part : path.lexically_normal().relative_path()) {
    if (part != "..") inside /= part;
  }
  return inside;
}

fs::path as_png(const std::string& path) { return confined(path).replace_extension(".png"); }

// One spelling for each folder, whether or not it exists yet. The second pass follows any link that a `..`
// after a missing folder hid from the first.
fs::path resolved(const fs::path& folder) {
  const fs::path path = fs::weakly_canonical(fs::weakly_canonical(fs::current_path() / folder));
  return path.has_filename() ? path : path.parent_path();
}

std::set<fs::path> folders_of(const std::vector<fs::path>& files) {
  std::set<fs::path> folders;
  for (const fs::path& file : files) folders.insert(file.parent_path());
  return folders;
}

// The folders that hold the originals, and those that hold what they link to.
std::set<fs::path> folders_of_originals(const std::vector<fs::path>& originals) {
  std::set<fs::path> folders;
  for (const fs::path& folder : folders_of(originals)) folders.insert(resolved(folder));
  for (const fs::path& file : originals) {
    if (fs::is_symlink(file)) folders.insert(fs::weakly_canonical(file).parent_path());
  }
  return folders;
}

}  // namespace

std::vector<fs::path> png_names(const std::vector<std::string>& paths) {
  std::map<std::string, int> claims{{std::string(sheet_name), 1}};
  for (const std::string& path : paths) ++claims[lower_case(as_png(path).string())];
  std::vector<fs::path> names;
  for (const std::string& path : paths) {
    std::string name = as_png(path).string();
    if (claims[lower_case(name)] > 1) {
      const std::string whole = confined(path).string();
      name = whole + ".png";
      for (int copy = 2; !claims.try_emplace(lower_case(name), 1).second; ++copy) {
        name = fmt::format("{}-{}.png", whole, copy);
      }
    }
    names.emplace_back(name);
  }
  return names;
}

void check_outputs(const std::vector<fs::path>& outputs, const std::vector<fs::path>& names,
                   const std::vector<fs::path>& originals) {
  const std::set<fs::path> protected_folders = folders_of_originals(originals);
  std::set<fs::path> subfolders = folders_of(names);
  subfolders.insert("");  // the sheet's
  std::set<fs::path> written;
  for (const fs::path& output : outputs) {
    for (const fs::path& subfolder : subfolders) {
      const fs::path folder = resolved(output / subfolder);
      if (fs::exists(folder) && !fs::is_directory(folder)) reject("{} is not a folder", folder.string());
      if (protected_folders.contains(folder))
        reject("{} holds original pictures; write to another folder", folder.string());
      if (!written.insert(folder).second) reject("{} would get both pictures and masks", folder.string());
    }
  }
}

}  // namespace arsl
