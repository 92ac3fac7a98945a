#include "core/temporaries.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>

#include "core/files.h"
#include "core/hash.h"

namespace arsl {
namespace {

constexpr std::string_view mark = ".partial-";
constexpr std::chrono::hours longest_pause{24};

// Cluster nodes and containers share folders but not process ids, so a name says whose id it holds.
const std::string& local_mark() {
  static const std::string text = [] {
    std::string host(64, '\0');
    gethostname(host.data(), host.size() - 1);
    std::error_code ignored;
    const std::string id_space = fs::read_symlink("/proc/self/ns/pid", ignored);
    return fmt::format("{}{:016x}-", mark, hash64(host + id_space));
  }();
  return text;
}

bool is_abandoned(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  if (!name.starts_with(mark)) return false;
  if (name.starts_with(local_mark())) {
    pid_t maker = 0;
    std::from_chars(name.data() + local_mark().size(), name.data() + name.size(), maker);
    return maker > 0 && kill(maker, 0) != 0 && errno == ESRCH;
  }
  std::error_code gone;
  const fs::file_time_type changed = entry.last_write_time(gone);
  return !gone && changed < fs::file_time_type::clock::now() - longest_pause;
}

}  // namespace

fs::path temporary_beside(const fs::path& path) {
  static std::atomic<unsigned> serial;
  return path.parent_path() / fmt::format("{}{}-{}", local_mark(), getpid(), serial++);
}

void remove_abandoned_temporaries(const fs::path& folder) {
  std::error_code ignored;  // another process may be doing the same, and litter harms no result
  for (fs::directory_iterator entry(folder, ignored); entry != fs::directory_iterator();
       entry.increment(ignored)) {
    if (is_abandoned(*entry)) fs::remove_all(entry->path(), ignored);
  }
}

}  // namespace arsl
