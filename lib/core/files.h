// Files that are whole or absent, whatever happens to the process.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace arsl {

namespace fs = std::filesystem;

// Throws InputError if the file cannot be read.
std::string read_file(const fs::path& path);

// Lets `make` create a file or folder at a temporary path, then renames it to `path`. Parents are made.
void create_atomically(const fs::path& path, const std::function<void(const fs::path& temporary)>& make);

// Writes the pieces one after another, atomically.
void write_file(const fs::path& path, std::span<const std::string_view> pieces);
void write_file(const fs::path& path, std::string_view bytes);

// An open file descriptor. Reads and writes name their offset, so threads may share it.
class File {
 public:
  enum class Mode { read, write };  // `write` creates the file and keeps what it holds
  File(fs::path path, Mode mode);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  size_t size() const;
  void read_at(size_t offset, std::span<std::byte> bytes) const;
  void write_at(size_t offset, std::span<const std::byte> bytes) const;
  int descriptor() const { return descriptor_; }

 private:
  fs::path path_;
  int descriptor_;
};

// Holds an exclusive flock, waiting for any other holder. Parents are made.
class FileLock {
 public:
  explicit FileLock(const fs::path& path);

 private:
  File file_;
};

}  // namespace arsl
