#include <algorithm>
#include <nlohmann/json.hpp>

#include "commands.h"
#include "core/parallel.h"
#include "core/random.h"
#include "core/text.h"
#include "engine/cpu/cpu_engine.h"
#include "fetch/weights.h"
#include "graph/shapes.h"
#include "model/detector.h"
#include "options.h"
#include "runs/study_record.h"

namespace arsl {
namespace {

using Json = nlohmann::ordered_json;

struct Arguments {
  std::string backbone;
  fs::path model;
  std::vector<fs::path> pictures;
  std::string weights;
  int size = 128;
  size_t batch = 64;
  double seconds = 3;
  EngineOptions engine;
  bool layers = false;
  bool json = false;
};

// Each picture is another window on one run of noise.
Pictures noise(size_t count, int size) {
  std::vector<uint8_t> bytes(size_t{3} * size * size + count);
  Random random(0);
  std::ranges::generate(bytes, [&] { return static_cast<uint8_t>(random.bits()); });
  return {count, [bytes = std::move(bytes)](size_t index, std::span<uint8_t> rgb) {
            std::copy_n(bytes.data() + index, rgb.size(), rgb.data());
          }};
}

// Thread time for each picture, leaving out what had been spent `before`.
Json layers_of(const Engine& engine, const std::vector<LayerTime>& before, size_t pictures, double peak) {
  const std::vector<LayerTime> layers = layer_times(engine);
  Json records = Json::array();
  for (size_t i = 0; i < layers.size(); ++i) {
    const LayerTime& layer = layers[i];
    const double seconds = (layer.seconds - before[i].seconds) / static_cast<double>(pictures);
    records.push_back({{"name", layer.name},
                       {"stage", layer.stage},
                       {"method", layer.method},
                       {"seconds", seconds},
                       {"share_of_peak", layer.flops / seconds / (peak / thread_count())}});
  }
  return records;
}

// Makes calls until the time is up, and at least one.
void add_timed_run(Json& result, const std::function<void()>& call, double flops_a_picture,
                   const Arguments& arguments) {
  const Stopwatch clock;
  size_t done = 0;
  for (; done == 0 || clock.seconds() < arguments.seconds; done += arguments.batch) call();
  const double seconds = clock.seconds();
  const double rate = static_cast<double>(done) / seconds;
  const double flop_rate = rate * flops_a_picture;
  result["seconds"]["run"] = seconds;
  result.update({{"pictures", done}, {"pictures_per_second", rate}, {"gflop_per_second", flop_rate / 1e9}});
  if (arguments.engine.device != "cpu") return;
  const double peak = measure_peak_flops();
  result.update({{"instructions", cpu_instructions()},
                 {"peak_gflop_per_second", peak / 1e9},
                 {"share_of_peak", flop_rate / peak}});
}

Json settings_of(const Arguments& arguments) {
  return {{"batch", arguments.batch},
          {"precision", name_of(arguments.engine.precision)},
          {"engine", name_of(arguments.engine.kind)},
          {"device", arguments.engine.device},
          {"threads", thread_count()}};
}

std::function<void(std::span<const fs::path>)> answerer(const Model& model, const PredictorOptions& options) {
  if (model.task == ModelTask::detect) {
    return [detector = std::make_shared<Detector>(model, options)](std::span<const fs::path> files) {
      detector->detect(files, confidence_to_predict);
    };
  }
  return [predictor = std::make_shared<Predictor>(model, options)](std::span<const fs::path> files) {
    predictor->predict(files);
  };
}

// From file to answer, for one picture at a time.
Json measure_model(Arguments arguments) {
  arguments.batch = 1;
  Json result = settings_of(arguments);
  Stopwatch clock;
  const auto lap = [&](const char* stage) { result["seconds"][stage] = std::exchange(clock, {}).seconds(); };
  const Model model = load_model(find_model(arguments.model));
  lap("load");
  const auto answer =
      answerer(model, {.engine = arguments.engine, .as_trained = false, .weights = arguments.weights});
  lap("build");
  size_t next = 0;
  const auto call = [&] { answer({&arguments.pictures[next++ % arguments.pictures.size()], 1}); };
  call();
  lap("first_call");
  double total = 0;
  for (const Classifier& member : model.members)
    total += flops(member.graph, member.prepare.size) * (member.mirrored ? 2 : 1);
  add_timed_run(result, call, total, arguments);
  return result;
}

Json measure_backbone(const Arguments& arguments) {
  const Backbone& backbone = find_backbone(arguments.backbone);
  backbone.check_size(arguments.size);
  const WeightsFile weights =
      find_weights(backbone, arguments.weights.empty() ? "pretrained" : arguments.weights);
  const Pictures pictures = noise(arguments.batch, arguments.size);
  Json result{{"backbone", backbone.name}, {"size", arguments.size}};
  result.update(settings_of(arguments));
  Stopwatch clock;
  const auto lap = [&](const char* stage) { result["seconds"][stage] = std::exchange(clock, {}).seconds(); };
  Network network = load_backbone(backbone, weights);
  lap("load");
  if (arguments.engine.precision == Precision::int8) {
    network.weights.merge(calibrate(network, arguments.size, noise(4, arguments.size)));
    lap("calibrate");
  }
  const std::unique_ptr<Engine> engine = make_engine(network, arguments.size, arguments.engine);
  lap("build");
  engine->run(pictures, nullptr);
  lap("first_call");
  const std::vector<LayerTime> before = layer_times(*engine);
  add_timed_run(
      result, [&] { engine->run(pictures, nullptr); }, flops(network.graph, arguments.size), arguments);
  if (arguments.layers) {
    result["layers"] =
        layers_of(*engine, before, result["pictures"], 1e9 * result["peak_gflop_per_second"].get<double>());
  }
  return result;
}

std::string percent(const Json& share) { return fmt::format("{:.0f}%", 100 * share.get<double>()); }

void print_layers(const Json& layers) {
  std::vector<std::vector<std::string>> rows = {
      {"layer", "stage", "method", "thread µs a picture", "of peak"}};
  for (const Json& layer : layers) {
    rows.push_back({layer["name"].get<std::string>(), layer["stage"].get<std::string>(),
                    layer["method"].get<std::string>(),
                    fmt::format("{:.1f}", layer["seconds"].get<double>() * 1e6),
                    percent(layer["share_of_peak"])});
  }
  fmt::println("{}", format_columns(rows));
}

void print(const Json& result) {
  if (result.contains("layers")) print_layers(result["layers"]);
  std::vector<std::vector<std::string>> rows;
  const auto number = [&](const char* key) { return fmt::format("{:.1f}", result[key].get<double>()); };
  for (const auto& [stage, seconds] : result["seconds"].items()) {
    rows.push_back({stage, fmt::format("{:.3f} s", seconds.get<double>())});
  }
  rows.push_back({"pictures a second", number("pictures_per_second")});
  rows.push_back({"GFLOP a second", number("gflop_per_second")});
  if (result.contains("share_of_peak")) {
    rows.push_back(
        {"share of f32 peak", fmt::format("{} of {} ({}, threads: {})", percent(result["share_of_peak"]),
                                          number("peak_gflop_per_second"),
                                          result["instructions"].get<std::string>(), thread_count())});
  }
  fmt::print("{}", format_columns(rows));
}

void bench(Arguments arguments) {
  if (arguments.backbone.empty() && arguments.model.empty()) reject("--backbone or --model is required");
  arguments.engine = resolve(arguments.engine);
  if (arguments.layers && arguments.engine.kind != EngineKind::onednn) {
    reject("--layers needs the onednn engine: LibTorch's layers are not timed");
  }
  const Json result = arguments.model.empty() ? measure_backbone(arguments) : measure_model(arguments);
  if (arguments.json) {
    fmt::println("{}", result.dump(2));
  } else {
    print(result);
  }
}

}  // namespace

void define_bench(CLI::App& command) {
  const auto arguments = std::make_shared<Arguments>();
  command.add_option("--backbone", arguments->backbone, "One of `arsl backbones`");
  command.add_option("--weights", arguments->weights, "pretrained, random or a checkpoint file")
      ->default_str("pretrained");
  command.add_option("--size", arguments->size, "Side of the pictures")
      ->check(CLI::Range(8, 2048))
      ->capture_default_str();
  command.add_option("--batch", arguments->batch, "Pictures in each call")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  command.add_option("--seconds", arguments->seconds, "How long to keep calling")
      ->check(CLI::Range(0.0, 3600.0))
      ->capture_default_str();
  add_engine_options(command, arguments->engine);
  command.add_flag("--layers", arguments->layers, "Time each layer");
  CLI::Option* model = command.add_option("--model", arguments->model,
                                          "Time this model from file to answer, a picture at a time");
  model->excludes("--backbone", "--size", "--batch", "--layers");
  model->needs(command.add_option("--pictures", arguments->pictures, "The files for --model")->needs(model));
  command.add_flag("--json", arguments->json, "Print JSON");
  command.callback([arguments] { bench(*arguments); });
}

}  // namespace arsl
