#include "fuzz/parsers.h"

#include <nlohmann/json.hpp>

#include "core/folders.h"
#include "core/safetensors.h"
#include "core/text.h"
#include "data/label_file.h"
#include "data/sources.h"
#include "graph/graph_json.h"
#include "graph/parameters.h"
#include "graph/shapes.h"
#include "imaging/picture_header.h"
#include "model/feature_file.h"
#include "study/sweep.h"
#include "zoo/detector.h"

namespace arsl {
namespace {

using namespace std::string_literals;
using Seeds = std::vector<std::string>;

fs::path saved(const fs::path& file, std::string_view bytes) {
  write_file(file, bytes);
  return file;
}

ScannedDataset small_dataset() {
  ScannedDataset dataset{{.name = "small", .classes = {{"a"}, {"ب", "ب"}}}};
  for (int i = 0; i < 6; ++i) {
    dataset.samples.push_back({.path = fmt::format("{}.png", i), .label = i / 3});
    dataset.hashes.push_back(i);
    dataset.thumbnails.emplace_back();
  }
  return dataset;
}

// An array's values are left out of the input, so that mutations fall on the header and keep its length
// right.
void parse_safetensors(const std::string& header, const fs::path& folder) {
  const uint64_t length = header.size();
  const SafetensorsReader file(saved(
      folder / "file", std::string(bytes_of(std::span(&length, 1))) + header + std::string(24, '\x7c')));
  file.floats_under("");
  for (const std::string& name : file.names()) {
    if (name == "i") file.integers(name);
  }
}

Seeds safetensors_seeds(const fs::path& /*folder*/) {
  return {
      R"({"__metadata__":{"a":"b"},"i":{"dtype":"I64","shape":[1],"data_offsets":[0,8]},)"
      R"("f":{"dtype":"F32","shape":[2,1],"data_offsets":[8,16]},"h":{"dtype":"F16","shape":[4],"data_offsets":[16,24]}})",
      R"({"d":{"dtype":"F64","shape":[],"data_offsets":[0,8]},"b":{"dtype":"BF16","shape":[2,2,2],"data_offsets":[8,24]}})"};
}

// The folder's seed file, with another description.
fs::path with_description(const fs::path& folder, const std::string& key, const std::string& description) {
  if (!is_utf8(description)) reject("a safetensors header is UTF-8");
  const SafetensorsReader seed(folder / "seed.safetensors");
  const Tensors floats = seed.floats_under("");
  std::map<std::string, std::vector<int64_t>> integers;
  SafetensorsWriter writer;
  writer.add_under("", floats);
  for (const std::string& name : seed.names()) {
    if (!floats.contains(name)) writer.add(name, integers[name] = seed.integers(name));
  }
  Metadata metadata = seed.metadata();
  metadata[key] = description;
  writer.save(folder / "file.safetensors", metadata);
  return folder / "file.safetensors";
}

void parse_model(const std::string& description, const fs::path& folder) {
  load_model(with_description(folder, "arsl.model", description));
}

Seeds model_seeds(const fs::path& folder) {
  const Graph head = head_graph({.hidden = {2}}, 3, 2);
  save_model(folder / "seed.safetensors",
             {.classes = small_dataset().classes,
              .members = {{.graph = head, .trained = random_weights(head, Random(0))}},
              .seen = {1}});
  return {SafetensorsReader(folder / "seed.safetensors").metadata().at("arsl.model")};
}

// A model's checksum would stop a changed graph before anything used it.
void parse_graph(const std::string& text, const fs::path& /*folder*/) {
  Graph graph;
  try {
    graph = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    reject("{}", error.what());
  }
  parameter_count(graph);
  flops(graph, 64);
}

Seeds graph_seeds(const fs::path& /*folder*/) {
  Graph start = detector_graph({}, 2);
  start.nodes.resize(16);
  start.outputs = {15};
  return {
      nlohmann::json(start).dump(),
      R"({"mean":[0,0,0],"deviation":[1,1,1],"outputs":[8],"nodes":[{"op":"input","channels":4},)"
      R"({"op":"max_pool","inputs":[0],"channels":4,"kernel":[3,3],"stride":2,"padding":"same"},)"
      R"({"op":"pad","inputs":[1],"channels":4,"border":[1,1,-1,0]},{"op":"upsample","inputs":[2],"channels":4},)"
      R"({"op":"attention","inputs":[3,3,3],"channels":4,"groups":2},{"op":"global_pool","inputs":[4],"channels":4},)"
      R"({"op":"dense","name":"d","inputs":[5],"channels":4,"bias":true},{"op":"multiply","inputs":[4,6],"channels":4},)"
      R"({"op":"channel_pool","inputs":[7],"channels":2}]})"};
}

// A description, a form feed, and the table of rows.
void parse_features(const std::string& bytes, const fs::path& folder) {
  const size_t end = std::min(bytes.find('\f'), bytes.size());
  write_file(folder / "file.csv", bytes.substr(std::min(end + 1, bytes.size())));
  make_split(load_features(with_description(folder, "arsl.features", bytes.substr(0, end)), "").dataset,
             {.method = SplitMethod::blocked, .ratio = "33:33:34"});
}

Seeds feature_seeds(const fs::path& folder) {
  save_features(folder / "seed.safetensors", Tensor({6, 2}), small_dataset(), {});
  return {SafetensorsReader(folder / "seed.safetensors").metadata().at("arsl.features") + "\f" +
          read_file(folder / "seed.csv")};
}

void parse_label_table(const std::string& text, const fs::path& folder) {
  const CsvTable table = read_csv(saved(folder / "labels.csv", text));
  for (const CsvRow& row : table.rows) {
    const std::string& path = row[table.column("path")];
    if (path.find_first_of("/\\") == 0 || path.find("..") != std::string::npos)
      reject("the fuzzer stays in its folder");
  }
  assemble("table", read_label_table(table));
}

Seeds label_table_seeds(const fs::path& folder) {
  write_file(folder / "a/1.png", "");
  return {"path,label,signer,part\na/1.png,أ,x,train\n\"a/2,\"\"b.png\",'=1,٢,test\n",
          "\xEF\xBB\xBFsep=;\r\nPath;Label\r\n\r\nA\\1.PNG;10\r\n"};
}

void parse_split(const std::string& text, const fs::path& folder) {
  make_split(small_dataset(), {.file = saved(folder / "split.csv", text)});
}

Seeds split_seeds(const fs::path& /*folder*/) {
  return {"path,part\n0.png,train\n1.png,val\n2.png,test\n./3.png,Training\n4.png,dev\n5.png,test\n"};
}

void parse_yolo(const std::string& text, const fs::path& /*folder*/) {
  for (const bool keypoints : {false, true}) {
    for (const auto& [box, label, confidence] : parse_labels(text, {3, keypoints}).boxes) {
      const bool is_inside = box.left >= 0 && box.top >= 0 && box.right <= 1 && box.bottom <= 1;
      if (label < 0 || label >= 3 || !is_inside || !(box.area() > 0))
        fail("a box that is not usable was kept");
    }
  }
}

Seeds yolo_seeds(const fs::path& /*folder*/) {
  return {"0 0.5 0.5 0.2 1.03\r\n\n2.0 .1 .1 .9 .1 .5 9e-1\n1 0,5 0,5 0,2 0,2\n"};
}

// Counting signers would open a dataset, and a named one would be fetched.
void expand_without_data(ConfigFile config) {
  const auto replace_data = [](std::vector<Setting>& settings) {
    std::erase_if(settings, [](const Setting& setting) {
      return setting.key == "dataset" || setting.key == "features";
    });
    settings.push_back({"dataset", {{"./absent"}}});
  };
  replace_data(config.settings);
  for (GridSettings& grid : config.grids) replace_data(grid.settings);
  list_runs(expand_sweep(config));
}

void parse_config(const std::string& text, const fs::path& folder) {
  expand_without_data(read_config_file(saved(folder / "config.yaml", text), {}));
}

Seeds config_seeds(const fs::path& /*folder*/) {
  return {
      "title: t\nnote: [a, b]\nsplit: {folds: 2}\nvote: soft\nsweep:\n- {seed: &a [1, 2], head.hidden: [[8], "
      "[]]}\n- train: {epochs: *a}\n",
      "split.ratio: 80:20\nprepare: {steps: [ahe], size: 64}\nsearch: {population: 2, space: {train.lr: "
      "[1e-4, 0.1, log]}}\n",
      "task: detect\nslurm: {partition: gpu, gpus: 1, time: '1:00:00', memory: 4G}\n"};
}

void parse_overrides(const std::string& lines, const fs::path& /*folder*/) {
  expand_without_data(read_config_file({}, split(lines, '\n')));
}

Seeds override_seeds(const fs::path& /*folder*/) {
  return {"train.lr=5e-4\nseed=[1, 2]\nsweep.head.hidden=[[4], [4, 2]]\nvote=",
          "augment={shift: 0.1}\ntitle=\"a\"\nsearch.space.seed=[1, 9]"};
}

void parse_picture_header(const std::string& bytes, const fs::path& /*folder*/) {
  exif_orientation(bytes);
  const PictureFormat format = identify_format(bytes);
  if (format != PictureFormat::jpeg && format != PictureFormat::heif) check_stated_size(format, bytes);
}

Seeds picture_header_seeds(const fs::path& /*folder*/) {
  return {"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x08\0\0\0\x08"s,
          "BM" + std::string(12, '\0') + "\x28\0\0\0\x08\0\0\0\xf8\xff\xff\xff"s,
          "GIF89a\x08\0\x08\0"s,
          "RIFF\0\0\0\0WEBPVP8X\n\0\0\0\0\0\0\0\x07\0\0\x07\0\0"s,
          "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0"s,
          "P6\n# a comment\n8 8\n255\n"s};
}

const FuzzedParser* chosen = nullptr;

}  // namespace

const std::vector<FuzzedParser>& fuzzed_parsers() {
  static const std::vector<FuzzedParser> parsers{
      {"safetensors", parse_safetensors, safetensors_seeds},
      {"model", parse_model, model_seeds},
      {"graph", parse_graph, graph_seeds},
      {"features", parse_features, feature_seeds},
      {"label-table", parse_label_table, label_table_seeds},
      {"split", parse_split, split_seeds},
      {"yolo", parse_yolo, yolo_seeds},
      {"config", parse_config, config_seeds},
      {"overrides", parse_overrides, override_seeds},
      {"picture-header", parse_picture_header, picture_header_seeds},
  };
  return parsers;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const std::string name = environment("ARSL_FUZZ_PARSER").value_or("");
  const auto found = std::ranges::find(fuzzed_parsers(), name, &FuzzedParser::name);
  if (found == fuzzed_parsers().end()) fail("there is no parser '{}'", name);
  chosen = &*found;
  for (const std::string& seed : chosen->seeds(fs::path("files") / name))
    write_file(fs::path("corpus") / name / hash_hex(seed), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    chosen->parse({data, size}, fs::path("files") / chosen->name);
  } catch (const InputError&) {
    return 0;  // a refusal is a right answer
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace arsl
