#include "engine/libtorch.h"

#include <dlfcn.h>

namespace arsl {
namespace {

const TorchEngineFunctions& functions() {
  return *static_cast<const TorchEngineFunctions*>(find_in_libtorch_module("arsl_torch_engine"));
}

}  // namespace

const void* find_in_libtorch_module(const char* name) {
  static void* const module = dlopen(ARSL_LIBTORCH_MODULE, RTLD_LAZY);
  const void* address = module == nullptr ? nullptr : dlsym(module, name);
  if (address == nullptr) {
    const char* cause = dlerror();
    fail("cannot load {}: {}", ARSL_LIBTORCH_MODULE, cause == nullptr ? "it failed before" : cause);
  }
  return address;
}

int cuda_device_count() { return ARSL_LIBTORCH_HAS_CUDA != 0 ? functions().cuda_device_count() : 0; }

std::string libtorch_version() { return ARSL_LIBTORCH_VERSION; }

std::unique_ptr<Engine> make_torch_engine(const Network& network, int size, const EngineOptions& options) {
  return functions().make_engine(network, size, options);
}

}  // namespace arsl
