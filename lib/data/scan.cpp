#include "data/scan.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <mutex>

#include "core/folders.h"
#include "core/hash.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "imaging/decode.h"
#include "imaging/prepare.h"

namespace arsl {
namespace {

constexpr size_t files_per_task = 16;
constexpr size_t small_file_size = 1 << 16;
constexpr size_t max_file_size = size_t{1} << 30;
constexpr int proof_size = 8;  // a JPEG is read to its end however much it is shrunk

// Most pictures fit the buffer, and then cost three system calls and no allocation.
std::string_view read_into(std::string& buffer, const fs::path& file) {
  if (buffer.size() < small_file_size) buffer.resize(small_file_size);
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  const ssize_t count = descriptor < 0 ? -1 : read(descriptor, buffer.data(), small_file_size);
  const int cause = errno;
  if (descriptor >= 0) close(descriptor);
  if (count < 0) reject("{}", std::strerror(cause));
  if (static_cast<size_t>(count) < small_file_size) return std::string_view(buffer).substr(0, count);
  const File large(file, File::Mode::read);
  const size_t size = std::max(large.size(), small_file_size);
  if (size > max_file_size) reject("it is over {} GiB", max_file_size >> 30);
  buffer.resize(size);
  large.read_at(small_file_size, std::as_writable_bytes(std::span(buffer)).subspan(small_file_size));
  return buffer;
}

// The sorted hashes of every file that has ever decoded whole.
class WholePictures {
 public:
  bool contains(uint64_t hash) const { return std::ranges::binary_search(known_, hash); }

  void add(uint64_t hash) {
    const std::lock_guard lock(mutex_);
    added_.push_back(hash);
  }

  // A process that saves at the same moment may lose its additions, which only costs it decoding them again.
  void save() const {
    if (added_.empty()) return;
    std::vector<uint64_t> all = load();
    all.insert(all.end(), added_.begin(), added_.end());
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    write_file(path(), bytes_of(all));
  }

 private:
  static fs::path path() { return cache_folder() / "scans" / fmt::format("whole-{}", preparation_version); }

  static std::vector<uint64_t> load() {
    if (!fs::exists(path())) return {};
    const File file(path(), File::Mode::read);
    std::vector<uint64_t> hashes(file.size() / sizeof(uint64_t));
    file.read_at(0, std::as_writable_bytes(std::span(hashes)));
    return hashes;
  }

  std::vector<uint64_t> known_ = load();
  std::vector<uint64_t> added_;
  std::mutex mutex_;
};

struct Finding {
  uint64_t hash = 0;
  size_t bytes = 0;
  std::string fault;  // empty for a whole picture
};

Finding examine(const fs::path& file, std::string& buffer, WholePictures& whole) {
  try {
    const std::string_view bytes = read_into(buffer, file);
    const uint64_t hash = hash64(bytes);
    if (!whole.contains(hash)) {
      decode_picture(bytes, proof_size);
      whole.add(hash);
    }
    return {.hash = hash, .bytes = bytes.size()};
  } catch (const InputError& error) {
    return {.fault = error.what()};
  }
}

std::vector<Finding> examine_all(const std::vector<Sample>& samples) {
  WholePictures whole;
  std::vector<Finding> findings(samples.size());
  std::vector<std::string> buffers(thread_count());
  Progress progress("checking pictures", samples.size());
  parallel_for((samples.size() + files_per_task - 1) / files_per_task, [&](size_t task, int worker) {
    const size_t end = std::min(samples.size(), (task + 1) * files_per_task);
    for (size_t i = task * files_per_task; i < end; ++i)
      findings[i] = examine(samples[i].file, buffers[worker], whole);
    progress.advance(files_per_task);
  });
  whole.save();
  return findings;
}

void keep_whole(ScannedDataset& dataset, const std::vector<Finding>& findings) {
  for (size_t i = 0; i < findings.size(); ++i) {
    if (!findings[i].fault.empty()) {
      dataset.skipped.push_back({dataset.samples[i].path, findings[i].fault});
      continue;
    }
    if (!dataset.skipped.empty()) dataset.samples[dataset.hashes.size()] = std::move(dataset.samples[i]);
    dataset.hashes.push_back(findings[i].hash);
    dataset.bytes += findings[i].bytes;
  }
  dataset.samples.resize(dataset.hashes.size());
}

void report_faults(const ScannedDataset& dataset, bool skip_bad) {
  const size_t count = dataset.skipped.size();
  std::string list =
      fmt::format("{} picture{} of {} cannot be read:", count, count == 1 ? "" : "s", dataset.name);
  for (const BadPicture& bad : dataset.skipped) list += fmt::format("\n  {}: {}", bad.path, bad.reason);
  if (!skip_bad) reject("{}\nReplace or remove them, or go on without them with --skip-bad.", list);
  notice(list + "\nGoing on without them.");
  const auto members = samples_by_class(dataset);
  for (size_t label = 0; label < members.size(); ++label) {
    if (members[label].empty())
      reject("no picture of the class '{}' can be read", dataset.classes[label].name);
  }
}

std::string hash_of_labelling(const ScannedDataset& dataset) {
  std::vector<uint64_t> words{hash64(dataset.pictures_hash), dataset.classes.size()};
  for (const Class& each : dataset.classes)
    words.insert(words.end(), {hash64(each.name), hash64(each.letter)});
  for (const Sample& sample : dataset.samples) {
    const uint64_t part = sample.part ? static_cast<uint64_t>(*sample.part) + 1 : 0;
    words.insert(words.end(),
                 {hash64(sample.path), hash64(sample.signer), static_cast<uint64_t>(sample.label), part});
  }
  return hash_hex(bytes_of(words));
}

}  // namespace

ScannedDataset scan_dataset(Dataset dataset, bool skip_bad) {
  ScannedDataset scanned{std::move(dataset)};
  keep_whole(scanned, examine_all(scanned.samples));
  if (!scanned.skipped.empty()) report_faults(scanned, skip_bad);
  scanned.pictures_hash = hash_hex(bytes_of(scanned.hashes));
  scanned.hash = hash_of_labelling(scanned);
  return scanned;
}

std::string read_scanned(const ScannedDataset& dataset, size_t sample) {
  const fs::path& file = dataset.samples.at(sample).file;
  std::string bytes = read_file(file);
  if (hash64(bytes) != dataset.hashes.at(sample))
    reject("{} changed while it was in use; run again", file.string());
  return bytes;
}

}  // namespace arsl
