// A backbone's weights, from its makers or from a file.
#pragma once

#include "core/files.h"
#include "zoo/zoo.h"

namespace arsl {

struct WeightsFile {
  fs::path path;       // empty for random weights
  std::string sha256;  // of the file; "random" for random weights
};

// `choice` is "pretrained", "random" (always the same seeded ones) or a path. Downloads if it must; a cached
// checkpoint needs no network and is not hashed again. If the download fails, the error gives the remedy.
WeightsFile find_weights(const Backbone& backbone, const std::string& choice);

// The graph with exactly the tensors that it needs. A file for another network is an InputError.
Network load_backbone(const Backbone& backbone, const WeightsFile& file);

}  // namespace arsl
