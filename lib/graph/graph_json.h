// A graph as JSON, for model files.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "graph/graph.h"

namespace arsl {

void to_json(nlohmann::json& json, const Graph& graph);

// Throws InputError for a graph that an engine could not run safely.
void from_json(const nlohmann::json& json, Graph& graph);

}  // namespace arsl
