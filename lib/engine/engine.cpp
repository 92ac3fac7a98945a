#include "engine/engine.h"

#include <optional>

#include "core/text.h"
#include "engine/assumed_node.h"
#include "engine/cpu/cpu_engine.h"
#include "engine/libtorch.h"

namespace arsl {
namespace {

std::optional<int> assumed_gpus;

int gpu_count() { return assumed_gpus ? *assumed_gpus : cuda_device_count(); }

std::string resolve_device(const EngineOptions& options) {
  if (options.device == "cpu") return "cpu";
  if (options.device == "auto") {
    const bool needs_cpu = options.kind == EngineKind::onednn || options.precision == Precision::int8;
    return !needs_cpu && built_with_cuda() && gpu_count() > 0 ? "cuda:0" : "cpu";
  }
  const std::string named = options.device == "cuda" ? "cuda:0" : options.device;
  const double index = named.starts_with("cuda:") ? parse_number(named.substr(5)).value_or(-1) : -1;
  if (index < 0 || named.find_first_not_of("0123456789", 5) != std::string::npos) {
    reject("the device '{}' is not one of auto, cpu, cuda, cuda:N", options.device);
  }
  if (index >= gpu_count()) {
    reject("the device '{}' is not available: this build of arsl sees {} CUDA devices (see docs/gpu.md)",
           options.device, gpu_count());
  }
  return fmt::format("cuda:{}", index);
}

}  // namespace

AssumedNode::AssumedNode(int gpus) { assumed_gpus = gpus; }

AssumedNode::~AssumedNode() { assumed_gpus.reset(); }

EngineOptions resolve(EngineOptions options) {
  options.device = resolve_device(options);
  const bool on_cpu = options.device == "cpu";
  if (options.kind == EngineKind::automatic)
    options.kind = on_cpu ? EngineKind::onednn : EngineKind::libtorch;
  if (options.kind == EngineKind::libtorch) {
    if (options.precision == Precision::int8) reject("int8 runs only on a CPU, with the onednn engine");
  } else if (!on_cpu) {
    reject("the onednn engine runs only on a CPU, not on {}", options.device);
  } else if (!assumed_gpus && !cpu_engine_supports(options.precision)) {
    reject("this CPU has no {} instructions; use f32", name_of(options.precision));
  }
  return options;
}

std::unique_ptr<Engine> make_engine(const Network& network, int size, const EngineOptions& options) {
  const EngineOptions resolved = resolve(options);
  if (resolved.kind == EngineKind::libtorch) return make_torch_engine(network, size, resolved);
  return make_cpu_engine(network, size, resolved.precision);
}

}  // namespace arsl
