// The JSON form of the records that model files and feature files share.
#pragma once

#include <nlohmann/json.hpp>

#include "model/model.h"

namespace arsl {

inline nlohmann::json classes_json(const std::vector<Class>& classes) {
  nlohmann::json json = nlohmann::json::array();
  for (const Class& label : classes) json.push_back({{"name", label.name}, {"letter", label.letter}});
  return json;
}

inline std::vector<Class> classes_from(const nlohmann::json& json) {
  std::vector<Class> classes;
  for (const auto& label : json) classes.push_back({label.at("name"), label.at("letter")});
  return classes;
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FrozenWeights, backbone, source, sha256)

}  // namespace arsl
