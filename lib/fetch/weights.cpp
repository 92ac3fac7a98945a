#include "fetch/weights.h"

#include <algorithm>
#include <cmath>

#include "core/folders.h"
#include "core/parallel.h"
#include "core/safetensors.h"
#include "fetch/download.h"
#include "fetch/hub.h"
#include "fetch/keras.h"
#include "graph/parameters.h"

namespace arsl {
namespace {

constexpr const char* hub_file_name = "model.safetensors";

bool on_the_hub(const Backbone& backbone) {
  return backbone.checkpoint.format == CheckpointFormat::safetensors;
}

fs::path keras_cache_path(const Checkpoint& checkpoint) {
  return cache_folder() / "weights" / fs::path(checkpoint.source).filename();
}

WeightsFile fetch_keras_file(const Checkpoint& checkpoint) {
  const fs::path path = keras_cache_path(checkpoint);
  download(checkpoint.source, path, {Checksum::Kind::md5, checkpoint.md5});
  const fs::path digest = path.string() + ".sha256";
  if (!fs::exists(digest)) write_file(digest, checksum_of(path, Checksum::Kind::sha256));
  return {path, read_file(digest)};
}

WeightsFile fetch_checkpoint(const Backbone& backbone) {
  const std::string& source = backbone.checkpoint.source;
  try {
    if (!on_the_hub(backbone)) return fetch_keras_file(backbone.checkpoint);
    const HubFile file = fetch_hub_file(source, hub_file_name);
    return {file.path, file.sha256};
  } catch (const std::runtime_error& error) {
    const std::string address =
        on_the_hub(backbone) ? fmt::format("https://huggingface.co/{}/resolve/main/{}", source, hub_file_name)
                             : source;
    throw WeightsUnavailable(
        fmt::format("the weights of {} are not available: {}. Get {} some other way, then give "
                    "`weights=FILE` to a run or "
                    "`--weights FILE` to another command",
                    backbone.name, error.what(), address));
  }
}

// What timm's checkpoints hold beside the body: ImageNet classifiers and batch norm's counters.
bool outside_the_body(const std::string& name) {
  const auto heads = {"fc.", "classifier.", "classif.", "last_linear.", "pre_logits.", "head.", "AuxLogits."};
  return name.ends_with(".num_batches_tracked") ||
         std::ranges::any_of(heads, [&](const char* head) { return name.starts_with(head); });
}

Tensors read_timm_weights(const fs::path& path, const Graph& graph) {
  const SafetensorsReader file(path);
  Tensors weights;
  const std::vector<Parameter> parameters = parameters_of(graph);
  for (const Parameter& parameter : parameters) {
    if (file.contains(parameter.name)) weights[parameter.name].shape = file.shape(parameter.name);
  }
  // The shapes alone, before anything large is read.
  check_weights(graph, weights, path.string());
  for (const std::string& name : file.names()) {
    if (!weights.contains(name) && !outside_the_body(name)) {
      reject("{} has a tensor '{}' that this network lacks; is it for another network?", path.string(), name);
    }
  }
  parallel_for(parameters.size(),
               [&](size_t i) { weights.at(parameters[i].name) = file.floats(parameters[i].name); });
  return weights;
}

void check_finite(const Tensors& weights, const fs::path& path) {
  for (const auto& [name, tensor] : weights) {
    // Counted and not searched, so that the loop is vectorised.
    if (std::ranges::count_if(tensor.values, [](float value) { return !std::isfinite(value); }) > 0) {
      reject("'{}' in {} holds values that are not finite", name, path.string());
    }
  }
}

}  // namespace

WeightsFile find_weights(const Backbone& backbone, const std::string& choice) {
  if (choice == "pretrained") return fetch_checkpoint(backbone);
  if (choice == "random") return {{}, "random"};
  if (!fs::is_regular_file(choice)) {
    reject("there is no weights file '{}'; weights are 'pretrained', 'random' or the path of a file", choice);
  }
  return {fs::absolute(choice), checksum_of(choice, Checksum::Kind::sha256)};
}

std::optional<fs::path> cached_checkpoint(const Backbone& backbone) {
  if (on_the_hub(backbone)) {
    const std::optional<HubFile> file = find_cached_hub_file(backbone.checkpoint.source, hub_file_name);
    return file ? std::optional(file->path) : std::nullopt;
  }
  const fs::path path = keras_cache_path(backbone.checkpoint);
  return fs::exists(path) ? std::optional(path) : std::nullopt;
}

Network load_backbone(const Backbone& backbone, const WeightsFile& file) {
  if (file.path.empty()) return backbone.untrained();
  Network network{backbone.graph(), {}};
  const auto read = on_the_hub(backbone) ? read_timm_weights : read_keras_weights;
  network.weights = read(file.path, network.graph);
  check_finite(network.weights, file.path);
  return network;
}

}  // namespace arsl
