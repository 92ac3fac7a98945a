// What a picture can be called.
#pragma once

#include <string>

namespace arsl {

struct Class {
  std::string name;    // the folder or CSV label, in NFC
  std::string letter;  // the Arabic letter or digit, if the dataset's card gives one

  bool operator==(const Class&) const = default;
};

}  // namespace arsl
