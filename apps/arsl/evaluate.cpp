#include "model/evaluate.h"

#include <nlohmann/json.hpp>

#include "commands.h"
#include "core/text.h"
#include "options.h"
#include "runs/run_files.h"
#include "runs/study_record.h"

namespace arsl {
namespace {

struct Arguments {
  std::vector<std::string> inputs;
  PredictorOptions predictor;
  fs::path out;
  double min_accuracy = 0;
  bool skip_bad = false;
  bool json = false;
};

nlohmann::json evaluate_one(const Arguments& arguments, size_t index, const Model& model,
                            const ScannedDataset& dataset) {
  const Evaluation found = evaluate(model, dataset, arguments.predictor);
  nlohmann::json result = score(found.labels, found.verdicts.classes, static_cast<int>(model.classes.size()));
  result.update(
      {{"model", arguments.inputs[index]}, {"dataset", dataset.name}, {"left_out", found.left_out}});
  for (size_t c = 0; c < model.classes.size(); ++c) result["per_class"][c]["label"] = model.classes[c].name;
  if (!arguments.out.empty()) {
    const Predictions predictions{found.paths, found.labels, found.verdicts.probabilities,
                                  found.verdicts.classes};
    const std::string name = result["predictions"] = fmt::format("predictions-{}.csv", index + 1);
    write_file(arguments.out / name, format_predictions(predictions, model.classes));
  }
  return result;
}

void evaluate_all(const Arguments& arguments) {
  std::vector<Model> models;
  for (size_t i = 0; i + 1 < arguments.inputs.size(); ++i)
    models.push_back(load_model(find_model(arguments.inputs[i])));
  const ScannedDataset dataset = scan_dataset(open_dataset(arguments.inputs.back()), arguments.skip_bad);
  for (const Model& model : models) match_classes(dataset.classes, model.classes);

  nlohmann::json results = nlohmann::json::array();
  std::vector<std::vector<std::string>> rows{
      {"model", "pictures", "left out as seen", "accuracy", "macro F1"}};
  bool passed = true;
  for (size_t i = 0; i < models.size(); ++i) {
    const nlohmann::json& result = results.emplace_back(evaluate_one(arguments, i, models[i], dataset));
    const double accuracy = result["accuracy"];
    rows.push_back({arguments.inputs[i], result["pictures"].dump(), result["left_out"].dump(),
                    fmt::format("{:.4f}", accuracy),
                    fmt::format("{:.4f}", result["macro_f1"].get<double>())});
    if (accuracy >= arguments.min_accuracy) continue;
    passed = false;
    notice(fmt::format("arsl: {} has an accuracy of {:.4f}, under {}", arguments.inputs[i], accuracy,
                       arguments.min_accuracy));
  }
  if (!arguments.out.empty()) write_file(arguments.out / "evaluation.json", results.dump(2) + "\n");
  fmt::print("{}", arguments.json ? results.dump(2) + "\n" : format_columns(rows));
  if (!passed) throw CLI::RuntimeError(exit_failed_gate);
}

}  // namespace

void define_evaluate(CLI::App& command) {
  const auto arguments = std::make_shared<Arguments>();
  command.add_option("inputs", arguments->inputs, "One or more models, then the dataset")
      ->required()
      ->expected(2, -1);
  command.add_option("--out", arguments->out, "A folder for evaluation.json and each model's predictions");
  command
      .add_option("--min-accuracy", arguments->min_accuracy, "Exit with 3 if a model is under this fraction")
      ->check(CLI::Range(0.0, 1.0));
  add_predictor_options(command, arguments->predictor);
  command.add_flag("--skip-bad", arguments->skip_bad, "Go on without unreadable pictures");
  command.add_flag("--json", arguments->json, "Print JSON instead of a table");
  command.callback([arguments] { evaluate_all(*arguments); });
}

}  // namespace arsl
