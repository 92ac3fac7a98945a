#include <nlohmann/json.hpp>

#include "commands.h"
#include "core/text.h"
#include "fetch/weights.h"
#include "graph/parameters.h"
#include "graph/shapes.h"

namespace arsl {
namespace {

using Json = nlohmann::ordered_json;

Json record_of(const Backbone& backbone) {
  const Graph graph = backbone.graph();
  return {{"name", backbone.name},
          {"width", graph.output_channels()},
          {"parameters", parameter_count(graph)},
          {"gflop_at_128", flops(graph, 128) / 1e9},
          {"smallest_size", backbone.smallest_size},
          {"stages", backbone.stages()},
          {"licence", backbone.checkpoint.licence},
          {"checkpoint", backbone.checkpoint.source},
          {"cached", cached_checkpoint(backbone).has_value()}};
}

std::string table_of(const Json& records) {
  std::vector<std::vector<std::string>> rows = {{"name", "width", "parameters", "GFLOP at 128", "smallest",
                                                 "stages", "licence", "cached", "checkpoint"}};
  for (const Json& record : records) {
    const auto text = [&](const char* key) { return record[key].get<std::string>(); };
    rows.push_back({text("name"), record["width"].dump(),
                    fmt::format("{:.1f} M", record["parameters"].get<double>() / 1e6),
                    fmt::format("{:.2f}", record["gflop_at_128"].get<double>()),
                    record["smallest_size"].dump(),
                    fmt::format("stem, stage1-{}", record["stages"].size() - 1), text("licence"),
                    record["cached"].get<bool>() ? "yes" : "no", text("checkpoint")});
  }
  return format_columns(rows);
}

}  // namespace

void define_backbones(CLI::App& command) {
  const auto json = std::make_shared<bool>(false);
  command.add_flag("--json", *json, "Print JSON");
  command.callback([json] {
    Json records = Json::array();
    for (const Backbone& backbone : backbones()) records.push_back(record_of(backbone));
    fmt::print("{}", *json ? records.dump(2) + "\n" : table_of(records));
  });
}

}  // namespace arsl
