// A first config for a user's own dataset.
#pragma once

#include <string>

namespace arsl {

struct FirstConfig {
  std::string dataset_name;
  std::string findings;  // a sentence on what the dataset holds
  std::string yaml;      // with every key of its task and its meaning; those left alone are commented out
};

// A shipped recipe, for a classifier or for a detector, fitted to the dataset. One that no run could use is
// an InputError.
FirstConfig first_config(const std::string& name_or_path);

}  // namespace arsl
