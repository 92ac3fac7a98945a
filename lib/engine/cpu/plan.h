// When each layer runs, on how many pictures, and where its maps live.
#pragma once

#include "engine/cpu/steps/step.h"

namespace arsl::cpu {

// Channels of a buffer. The parts of a concatenation are places in the whole.
struct Place {
  int buffer = -1;
  int channel = 0;

  bool operator==(const Place&) const = default;
};

struct Buffer {
  Shape shape;
  int stride = 0;     // of its pixels
  int pictures = 0;   // picture p is in slot p % pictures; 0 if it only passes along a chain
  size_t offset = 0;  // in a stream's arena
};

// Layers that feed only one another, run together on a band of rows so that what passes between them stays
// in the cache. Most chains are one layer.
using Chain = Range;

// Chains that run on the same number of pictures at a time. The large early maps go one picture at a time,
// to stay in the cache; the large late weights are fetched once for several pictures.
struct Phase {
  int pictures = 1;  // a multiple of the phase before
  std::vector<Chain> chains;
};

struct Plan {
  Plan(const Network& network, int size, Precision precision);

  std::vector<Layer> layers;  // their weights are valid only while the plan is made
  std::vector<std::unique_ptr<Step>> steps;
  std::vector<Traits> traits;
  std::vector<Place> places;  // by the NodeId that layers read and write
  std::vector<Buffer> buffers;
  std::vector<Phase> phases;
  std::vector<NodeId> outputs;
  std::vector<Shape> output_shapes;
  size_t arena_size = 0;
};

// The rows of a chain's last layer that are made at a time.
int band_height(const Plan& plan, Chain chain);

// For each layer of a chain, where the room for one band of its output ends; it starts at the next one's end.
std::vector<size_t> band_ends(const Plan& plan, Chain chain);

}  // namespace arsl::cpu
