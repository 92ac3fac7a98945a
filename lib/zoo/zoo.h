// The table of ImageNet backbones.
#pragma once

#include <span>
#include <string_view>

#include "graph/graph.h"

namespace arsl {

enum class CheckpointFormat { safetensors, keras_hdf5 };

struct Checkpoint {
  CheckpointFormat format = CheckpointFormat::safetensors;
  std::string source;  // a repository on the hub, or the address of a Keras file
  std::string md5;     // Keras files only
  std::string licence;
};

struct Backbone {
  std::string name;
  Graph (*describe)();
  Checkpoint checkpoint;
  Normalisation normalisation;
  int smallest_size;

  // From the picture to one output: the pooled features.
  Graph graph() const;
  // Throws InputError naming the minimum.
  void check_size(int size) const;
  // In order: "stem", "stage1", "stage2" and so on.
  Names stages() const;
  // Always the same seeded weights, with batch norm set so that activations neither vanish nor explode.
  Network untrained() const;
};

std::span<const Backbone> backbones();

// Throws InputError with the nearest name.
const Backbone& find_backbone(std::string_view name);

}  // namespace arsl
