// The state of this installation and machine. Looking changes nothing and uses no network.
#pragma once

#include <string>
#include <vector>

namespace arsl {

struct Observation {
  std::string name;
  std::string value;
  std::string remedy;  // only if it is broken
};

struct Topic {
  std::string name;
  std::vector<Observation> findings;
};

// Whatever cannot be examined is a broken finding, never an exception.
std::vector<Topic> examine_installation();

}  // namespace arsl
