#include "fetch/unpack.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <memory>
#include <vector>

#include "core/error.h"
#include "core/progress.h"
#include "core/text.h"

namespace arsl {
namespace {

constexpr size_t always_allowed = size_t{1} << 30;
constexpr size_t max_growth = 100;
constexpr size_t block_size = 1 << 16;

// libarchive converts names to the thread's character set, and the default one cannot hold Arabic.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  ~Utf8Locale() { uselocale(before_); }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;

 private:
  static locale_t utf8() {
    static locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }
  locale_t before_ = uselocale(utf8());
};

class Unpacker {
 public:
  Unpacker(const fs::path& file, fs::path folder)
      : file_(file), folder_(std::move(folder)), size_(File(file, File::Mode::read).size()) {
    archive_read_support_filter_all(reader_.get());
    archive_read_support_format_tar(reader_.get());
    // Read as a stream, a zip that is cut off between two entries would pass for whole.
    archive_read_support_format_zip_seekable(reader_.get());
    check(archive_read_open_filename(reader_.get(), file.c_str(), block_size));
  }

  void run() {
    fs::create_directory(folder_);
    Progress progress("unpacking " + file_.filename().string(), size_);
    archive_entry* entry = nullptr;
    while (check(archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF) {
      const size_t before = unpacked_;
      unpack(entry);
      progress.advance(unpacked_ - before);  // pictures hardly compress
    }
  }

 private:
  la_ssize_t check(la_ssize_t result) const {
    if (result >= 0) return result;
    const char* cause = archive_error_string(reader_.get());
    reject("{} is damaged or is not an archive: {}", file_.string(), cause != nullptr ? cause : "cut off");
  }

  fs::path place_of(const char* name) const {
    const fs::path path = name != nullptr ? name : "";
    if (path.empty() || path.is_absolute() || std::find(path.begin(), path.end(), "..") != path.end()) {
      reject("{} is refused: its entry {:?} points outside its folder", file_.string(), path.string());
    }
    return folder_ / path;
  }

  void check_growth(size_t more) const {
    const size_t limit = std::max(always_allowed, max_growth * size_);
    if (more > limit - unpacked_) {
      reject("{} is refused: it unpacks to over {} MiB; if that is right, unpack it and give the folder",
             file_.string(), limit >> 20);
    }
  }

  void unpack(archive_entry* entry) {
    const fs::path place = place_of(archive_entry_pathname(entry));
    if (archive_entry_filetype(entry) == AE_IFDIR) {
      fs::create_directories(place);
      return;
    }
    fs::create_directories(place.parent_path());
    fs::remove(place);  // in a tar, a later entry replaces an earlier one
    if (const char* original = archive_entry_hardlink(entry)) {
      fs::create_hard_link(place_of(original), place);
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
      check_growth(archive_entry_size(entry));
      copy_data(File(place, File::Mode::write));
    } else {
      reject("{} is refused: its entry {:?} is a link or a device", file_.string(),
             archive_entry_pathname(entry));
    }
  }

  void copy_data(const File& output) {
    size_t offset = 0;
    while (const size_t count = check(archive_read_data(reader_.get(), buffer_.data(), buffer_.size()))) {
      check_growth(count);
      output.write_at(offset, std::span(buffer_).first(count));
      offset += count;
      unpacked_ += count;
    }
  }

  Utf8Locale locale_;
  fs::path file_;
  fs::path folder_;
  size_t size_;
  size_t unpacked_ = 0;
  std::vector<std::byte> buffer_ = std::vector<std::byte>(block_size);
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(), &archive_read_free};
};

}  // namespace

bool has_archive_extension(const fs::path& file) {
  const fs::path name = lower_case(file.filename().string());
  const fs::path extension = name.extension();
  return extension == ".zip" || extension == ".tar" || extension == ".tgz" ||
         name.stem().extension() == ".tar";
}

void unpack_archive(const fs::path& file, const fs::path& folder) {
  create_atomically(folder, [&](const fs::path& temporary) { Unpacker(file, temporary).run(); });
}

}  // namespace arsl
