// A backbone's weights, from its makers or from a file.
#pragma once

#include <optional>
#include <stdexcept>

#include "core/files.h"
#include "zoo/zoo.h"

namespace arsl {

// A checkpoint could not be downloaded. The message gives the cause and the remedy.
class WeightsUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct WeightsFile {
  fs::path path;       // empty for random weights
  std::string sha256;  // of the file; "random" for random weights
};

// Whether a choice of weights is a path.
inline bool is_weights_path(const std::string& choice) {
  return choice != "pretrained" && choice != "random";
}

// `choice` is "pretrained", "random" (always the same seeded ones) or a path. Downloads if it must; a cached
// checkpoint needs no network and is not hashed again. If the download fails, the error gives the remedy.
WeightsFile find_weights(const Backbone& backbone, const std::string& choice);

// Where the makers' checkpoint lies, if it has been downloaded. Never uses the network.
std::optional<fs::path> cached_checkpoint(const Backbone& backbone);

// The graph with exactly the tensors that it needs. A file for another network is an InputError.
Network load_backbone(const Backbone& backbone, const WeightsFile& file);

}  // namespace arsl
