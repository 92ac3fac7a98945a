#include "core/modules.h"

#include <dlfcn.h>

#include "core/error.h"
#include "core/text.h"

namespace arsl {

// The program's run path names the modules' folder relative to the program itself.
void* load_module(const std::string& name) {
  void* module = dlopen(fmt::format("libarsl_{}.so", name).c_str(), RTLD_LAZY);
  if (module == nullptr) fail("cannot load the {} module: {}", name, dlerror());
  return module;
}

const void* find_in_module(const std::string& name, const char* symbol) {
  const void* address = dlsym(load_module(name), symbol);
  if (address == nullptr) fail("the {} module is from another build of arsl: it lacks {}", name, symbol);
  return address;
}

std::vector<std::string> module_names() { return split(ARSL_MODULES, ','); }

}  // namespace arsl
