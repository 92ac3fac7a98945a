#include "core/folders.h"

#include <cstdlib>

#include "core/error.h"
#include "core/files.h"

namespace arsl {
namespace {

fs::path xdg_folder(const char* variable, const char* under_home) {
  if (const auto folder = environment(variable)) return *folder;
  if (const auto home = environment("HOME")) return fs::path(*home) / under_home;
  reject("neither {} nor HOME is set", variable);
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

fs::path user_cache_folder() { return xdg_folder("XDG_CACHE_HOME", ".cache"); }

fs::path cache_folder() {
  if (const auto folder = environment("ARSL_CACHE")) return *folder;
  return user_cache_folder() / "arsl";
}

fs::path data_folder() {
  if (const auto folder = environment("ARSL_DATA")) return *folder;
  return xdg_folder("XDG_DATA_HOME", ".local/share") / "arsl";
}

fs::path program_file() { return fs::read_symlink("/proc/self/exe"); }

fs::path shipped_folder() {
  fs::path installed = program_file().parent_path().parent_path() / "share/arsl";
  // It may also be the data folder, so its being there proves nothing.
  if (fs::exists(installed / "configs")) return installed;
  if (fs::exists(ARSL_SOURCE_DIR "/configs")) return ARSL_SOURCE_DIR;
  fail("arsl's own configs and dataset cards are missing from {}", installed.string());
}

}  // namespace arsl
