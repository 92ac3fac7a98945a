// Runs a network on pictures.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "core/progress.h"
#include "graph/graph.h"

namespace arsl {

enum class Precision { f32, bf16, int8 };
inline Names names_of(Precision /*unused*/) { return {"f32", "bf16", "int8"}; }

enum class EngineKind { automatic, onednn, libtorch };
inline Names names_of(EngineKind /*unused*/) { return {"auto", "onednn", "libtorch"}; }

struct EngineOptions {
  std::string device = "auto";  // auto, cpu, cuda or cuda:N
  Precision precision = Precision::f32;
  EngineKind kind = EngineKind::automatic;  // oneDNN on a CPU, LibTorch on a GPU
};

// Replaces each "auto" with the choice for this machine. Throws InputError if the machine cannot do as asked.
EngineOptions resolve(EngineOptions options);

// Square RGB pictures, rows first. `read` fills size × size × 3 bytes, and is called from many threads.
struct Pictures {
  size_t count = 0;
  std::function<void(size_t index, std::span<uint8_t> rgb)> read;
};

class Engine {
 public:
  virtual ~Engine() = default;

  // For each output of the graph, [count, channels] if its map is 1×1, else [count, height, width, channels].
  // May be called many times, but from one thread at a time.
  virtual std::vector<Tensor> run(const Pictures& pictures, Progress* progress) = 0;
};

// For int8, the network's weights must include what `calibrate` returned.
std::unique_ptr<Engine> make_engine(const Network& network, int size, const EngineOptions& options);

// The scales that int8 needs, measured on these pictures, as named tensors to keep beside the weights.
Tensors calibrate(const Network& network, int size, const Pictures& pictures);

}  // namespace arsl
