// Unpacks archives that nobody has vouched for.
#pragma once

#include "core/files.h"

namespace arsl {

// Whether the name ends as a zip's or a tar's does.
bool has_archive_extension(const fs::path& file);

// Unpacks a zip, or a tar with any common compression, as the new folder `folder`: whole or not at all.
// It is an InputError if the archive is damaged, holds a symbolic link or an entry that leads outside the
// folder, or grows beyond both 1 GiB and 100 times its own size.
void unpack_archive(const fs::path& file, const fs::path& folder);

}  // namespace arsl
