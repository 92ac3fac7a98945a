// Code that links a slow-starting library is kept in a module, made by `arsl_module` in CMake, and loaded
// when first needed.
#pragma once

#include <string>
#include <vector>

namespace arsl {

// Loads the module unless it is loaded, and fails with the loader's reason if it cannot.
void* load_module(const std::string& name);

// The address of something that the module exports with C linkage.
const void* find_in_module(const std::string& name, const char* symbol);

// The modules that were built with this program.
std::vector<std::string> module_names();

}  // namespace arsl
