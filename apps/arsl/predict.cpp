#include <nlohmann/json.hpp>

#include "commands.h"
#include "core/text.h"
#include "options.h"
#include "runs/study_record.h"

namespace arsl {
namespace {

struct Arguments {
  fs::path model;
  std::vector<fs::path> pictures;
  PredictorOptions predictor;
  bool json = false;
};

void predict(const Arguments& arguments) {
  const Model model = load_model(find_model(arguments.model));
  Verdicts verdicts;
  {
    Predictor predictor(model, arguments.predictor);
    Progress progress("Predicting", arguments.pictures.size() * model.members.size());
    verdicts = predictor.predict(arguments.pictures, &progress);
  }
  nlohmann::json list = nlohmann::json::array();
  std::vector<std::vector<std::string>> rows;
  for (size_t i = 0; i < arguments.pictures.size(); ++i) {
    const std::string path = arguments.pictures[i];
    const Class& label = model.classes[verdicts.classes[i]];
    const float confidence = verdicts.probabilities.row(i)[verdicts.classes[i]];
    list.push_back(
        {{"path", path}, {"label", label.name}, {"letter", label.letter}, {"confidence", confidence}});
    rows.push_back({path, label.name, fmt::format("{:.4f}", confidence), label.letter});
  }
  const auto lenient = nlohmann::json::error_handler_t::replace;  // a path need not be UTF-8
  fmt::print("{}", arguments.json ? list.dump(2, ' ', false, lenient) + "\n" : format_columns(rows));
}

}  // namespace

void define_predict(CLI::App& command) {
  const auto arguments = std::make_shared<Arguments>();
  command
      .add_option("model", arguments->model,
                  "A model file, a run's folder, or a results folder for its best run")
      ->required();
  command.add_option("pictures", arguments->pictures, "Picture files")->required();
  add_predictor_options(command, arguments->predictor);
  command.add_flag("--json", arguments->json, "Print a list of {path, label, letter, confidence}");
  command.callback([arguments] { predict(*arguments); });
}

}  // namespace arsl
