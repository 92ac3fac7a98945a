// Writes archives for tests, including ones that no honest tool would.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <string>
#include <vector>

#include "core/files.h"

namespace arsl {

struct Entry {
  std::string name;
  std::string bytes;
  std::string symlink;
  std::string hardlink;
};

// The format follows the extension.
inline fs::path write_archive(const fs::path& file, const std::vector<Entry>& entries) {
  archive* writer = archive_write_new();
  archive_write_set_format_filter_by_ext(writer, file.c_str());
  archive_write_open_filename(writer, file.c_str());
  for (const Entry& each : entries) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, each.name.c_str());
    archive_entry_set_mode(entry, 0644 | (each.symlink.empty() ? AE_IFREG : AE_IFLNK));
    archive_entry_set_size(entry, std::ssize(each.bytes));
    if (!each.symlink.empty()) archive_entry_set_symlink(entry, each.symlink.c_str());
    if (!each.hardlink.empty()) archive_entry_set_hardlink(entry, each.hardlink.c_str());
    archive_write_header(writer, entry);
    archive_write_data(writer, each.bytes.data(), each.bytes.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return file;
}

}  // namespace arsl
