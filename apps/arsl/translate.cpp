#include <csignal>
#include <nlohmann/json.hpp>

#include "commands.h"
#include "core/text.h"
#include "options.h"
#include "runs/study_record.h"
#include "video/frames.h"
#include "video/speech.h"
#include "video/translator.h"
#include "video/window.h"

namespace arsl {
namespace {

using Json = nlohmann::ordered_json;

struct Arguments {
  fs::path model;
  std::string source;
  std::optional<std::string> crop;
  std::optional<double> frame_rate;
  SpellerOptions speller;
  PredictorOptions predictor;
  fs::path video;
  fs::path wav;
  bool json = false;
  bool trace = false;
  bool show = false;
  bool speak = false;
};

volatile std::sig_atomic_t interrupted = 0;

Cropping cropping_for(const Model& model, const std::optional<std::string>& crop) {
  if (crop && model.task == ModelTask::detect)
    reject("--crop is for a classifier; a detector finds the hand itself");
  if (!crop || crop == "skin") return {};
  if (crop == "none") return {.whole_frame = true};
  if (!fs::exists(*crop))
    reject("--crop takes skin, none or a detector's model, and {} does not exist", *crop);
  Model detector = load_model(find_model(*crop));
  if (detector.task != ModelTask::detect) reject("--crop needs a detector, and {} is a classifier", *crop);
  return {.detector = std::move(detector)};
}

std::string container_for(const fs::path& video) {
  const std::string extension = lower_case(video.extension().string());
  if (extension == ".mkv") return "matroska";
  if (extension != ".mp4" && extension != ".mov")
    reject("--video writes .mp4, .mov or .mkv, not {}", video.string());
  return extension.substr(1);
}

// Before any work, since a camera's frames cannot be had again.
void check_outputs(const Arguments& arguments) {
  for (const fs::path& output : {arguments.video, arguments.wav}) {
    if (output.empty()) continue;
    if (fs::exists(output) && !fs::is_regular_file(output)) reject("{} is not a plain file", output.string());
    for (const fs::path& input : {fs::path(arguments.source), arguments.model}) {
      std::error_code absent;
      if (fs::equivalent(output, input, absent)) reject("{} would overwrite an input", output.string());
    }
  }
  if (!arguments.wav.empty() && arguments.wav == arguments.video)
    reject("--video and --wav name the same file");
}

double rounded(double value) { return std::round(value * 1e4) / 1e4; }

Json describe_look(const Translator& translator, const std::vector<Class>& classes) {
  const auto& [box, probabilities] = translator.look();
  Json line{{"time", rounded(translator.time())}};
  if (probabilities.empty()) return line;
  const int label = argmax(probabilities);
  line["box"] = {rounded(box.left), rounded(box.top), rounded(box.right), rounded(box.bottom)};
  line["label"] = classes[label].name;
  line["confidence"] = rounded(probabilities[label]);
  return line;
}

Json describe_result(const Translator& translator, const SignReader& reader,
                     const std::vector<Class>& classes, bool complete) {
  Json result{{"text", translator.speller().text()},
              {"seconds", rounded(translator.time())},
              {"complete", complete},
              {"view", nullptr},
              {"signs", Json::array()}};
  if (const std::optional<View> view = reader.view())
    result["view"] = {{"margin", view->margin}, {"grey", view->grey}, {"plain_wall", view->plain_wall}};
  for (const Sign& sign : translator.speller().signs()) {
    result["signs"].push_back({{"text", sign.text},
                               {"label", classes[sign.label].name},
                               {"start", rounded(sign.start)},
                               {"end", rounded(sign.end)},
                               {"confidence", rounded(sign.confidence)}});
  }
  return result;
}

// What is printed, shown and spoken while the frames go by.
class Audience {
 public:
  Audience(const Arguments& arguments, const std::vector<Class>& classes)
      : arguments_(arguments), classes_(classes) {
    if (arguments.show) window_.emplace();
  }

  // False if the user stopped it before the last frame.
  bool follow(Translator& translator, VideoWriter* writer) {
    do {
      const bool more = translator.advance();
      tell(translator);
      if (!more) return true;
      if (writer == nullptr && !window_) continue;
      const cv::Mat picture = translator.annotated();
      if (writer != nullptr) writer->write(picture, translator.time());
      if (window_ && !window_->show(picture, translator.time())) break;
    } while (interrupted == 0);
    return false;
  }

  void finish_speaking(const std::string& text) {
    if (!arguments_.speak) return;
    voice_.say(text.substr(spoken_));
    voice_.finish();
  }

 private:
  void tell(const Translator& translator) {
    const Speller& speller = translator.speller();
    if (arguments_.trace && translator.looked())
      fmt::print("{}\n", describe_look(translator, classes_).dump());
    if (!arguments_.trace && !arguments_.json) fmt::print("{}", speller.text().substr(printed_));
    printed_ = speller.text().size();
    std::fflush(stdout);
    if (arguments_.speak) voice_.say(speller.text().substr(spoken_, speller.finished() - spoken_));
    spoken_ = speller.finished();
  }

  const Arguments& arguments_;
  const std::vector<Class>& classes_;
  std::optional<LiveWindow> window_;
  Voice voice_;
  size_t printed_ = 0;
  size_t spoken_ = 0;
};

void translate(const Arguments& arguments) {
  check_outputs(arguments);
  const std::string container = arguments.video.empty() ? "" : container_for(arguments.video);
  const Model model = load_model(find_model(arguments.model));
  const auto reader = make_sign_reader(model, cropping_for(model, arguments.crop), arguments.predictor);
  Audience audience(arguments, model.classes);
  const auto frames = open_frames(arguments.source, arguments.frame_rate);
  Translator translator(*frames, *reader, model.classes, arguments.speller);

  const bool camera = names_camera(arguments.source);
  if (camera) notice("Reading the camera; Ctrl-C ends.");
  std::signal(SIGINT, [](int) { interrupted = 1; });
  bool ended = false;
  if (arguments.video.empty()) {
    ended = audience.follow(translator, nullptr);
  } else {
    create_atomically(arguments.video, [&](const fs::path& temporary) {
      const auto writer = media_functions().make_writer(temporary, container);
      ended = audience.follow(translator, writer.get());
      if (ended && translator.time() == 0) reject("{}", frames->fault());
      writer->finish();
    });
  }

  const std::string fault = ended ? frames->fault() : "";
  const bool stopped_early = !ended && !camera;
  const std::string& text = translator.speller().text();
  if (arguments.json) {
    fmt::print("{}\n",
               describe_result(translator, *reader, model.classes, fault.empty() && !stopped_early).dump(2));
  } else if (!arguments.trace && !text.empty()) {
    fmt::print("\n");
  }
  std::fflush(stdout);
  if (text.empty() && fault.empty()) notice("No sign was read.");
  if (!arguments.wav.empty()) write_speech(text, arguments.wav);
  std::signal(SIGINT, SIG_DFL);
  audience.finish_speaking(text);
  if (!fault.empty()) reject("{}", fault);
  if (stopped_early) fail("stopped at {:.1f} s, before the end of {}", translator.time(), arguments.source);
}

// CLI::Range lets "nan" through.
CLI::Validator between(double low, double high) {
  const auto check = [=](const std::string& text) {
    const std::optional<double> value = parse_number(text);
    return value && *value >= low && *value <= high ? ""
                                                    : fmt::format("{} is not from {} to {}", text, low, high);
  };
  return {check, fmt::format("{} to {}", low, high)};
}

void add_reading_options(CLI::App& command, Arguments& arguments) {
  command.add_option(
      "--crop", arguments.crop,
      "How a classifier finds the hand: skin, none (the whole frame), or a detector's model [skin]");
  command.add_option("--fps", arguments.frame_rate, "The frame rate of a folder of frames [30]")
      ->check(between(0.01, 1000));
  command.add_option("--window", arguments.speller.window, "Seconds over which frames vote")
      ->check(between(0.1, 10))
      ->capture_default_str();
  command.add_option("--pause", arguments.speller.pause, "Seconds without a hand that end a word")
      ->check(between(0.2, 3600))
      ->capture_default_str();
  command
      .add_option("--min-confidence", arguments.speller.min_confidence,
                  "The least confidence of a written sign")
      ->check(between(0, 1))
      ->capture_default_str();
  add_predictor_options(command, arguments.predictor);
}

}  // namespace

void define_translate(CLI::App& command) {
  const auto arguments = std::make_shared<Arguments>();
  command
      .add_option("model", arguments->model,
                  "A classifier or a detector: its file, its run or its results folder")
      ->required();
  command.add_option("source", arguments->source, "A video file, a folder of frames, or a camera's number")
      ->required();
  add_reading_options(command, *arguments);
  CLI::Option* json =
      command.add_flag("--json", arguments->json, "Print the text and each sign's times and confidence");
  command.add_flag("--trace", arguments->trace, "Print a line of JSON for each frame that is looked at")
      ->excludes(json);
  command.add_option("--video", arguments->video, "Write an annotated video: .mp4, .mov or .mkv");
  command.add_flag("--show", arguments->show, "Show the annotated frames in a window");
  command.add_flag("--speak", arguments->speak, "Say each word as it ends, through eSpeak NG");
  command.add_option("--wav", arguments->wav, "Write the text as speech, through eSpeak NG");
  command.callback([arguments] { translate(*arguments); });
}

}  // namespace arsl
