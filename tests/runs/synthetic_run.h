// Made-up runs with known accuracies, for the tests of run folders and of the report.
#pragma once

#include <fmt/format.h>

#include "core/random.h"
#include "runs/study_record.h"

namespace arsl {

struct RunRecipe {
  std::string id = "run";
  std::map<std::string, std::string> settings;
  double val_accuracy = 0.9;  // both exact, where they give a whole number of pictures
  double test_accuracy = 0.8;
  std::string split = "first";
  int classes = 4;
  int pictures = 100;
  int epochs = 3;
};

inline Predictions synthetic_predictions(const RunRecipe& recipe, double accuracy, Random random) {
  Predictions set{.probabilities = Tensor({recipe.pictures, recipe.classes})};
  const std::vector<size_t> ranks = random.permutation(recipe.pictures);
  for (int i = 0; i < recipe.pictures; ++i) {
    const int label = i % recipe.classes;
    const bool right = ranks[i] < std::round(accuracy * recipe.pictures);
    const int mistaken = (label + 1 + random.below(std::min(recipe.classes - 1, 6))) % recipe.classes;
    set.paths.push_back(fmt::format("class{}/{}.png", label, i));
    set.labels.push_back(label);
    set.predicted.push_back(right ? label : mistaken);
    const auto row = set.probabilities.row(i);
    for (float& value : row) value = std::pow(random.uniform(), 4 * recipe.classes);
    row[label] = random.uniform();
    row[set.predicted.back()] = 1.01 + 4 * std::pow(random.uniform(), 2);
    const float total = std::accumulate(row.begin(), row.end(), 0.0F);
    for (float& value : row) value /= total;
  }
  return set;
}

inline RunRecord synthetic_run(const RunRecipe& recipe) {
  Random random = Random(0).derive(recipe.id);
  RunRecord run{.id = recipe.id,
                .settings = recipe.settings,
                .dataset = "signs",
                .training_pictures = 4499,
                .validation = synthetic_predictions(recipe, recipe.val_accuracy, random.derive("validation")),
                .test = synthetic_predictions(recipe, recipe.test_accuracy, random.derive("test")),
                .best_epoch = recipe.epochs - recipe.epochs / 3,
                .parameters = 2'500'000,
                .seconds = {{"prepare", 0.5}, {"extract", 12}, {"train", 3.25}},
                .classify = ClassifyTime{1.5, 64, "cpu", 32},
                .provenance = {{"commit", "abc1234"}, {"split", recipe.split}}};
  for (int i = 0; i < recipe.classes; ++i) {
    // The Arabic block, from alef on, in UTF-8.
    const int letter = 0x627 + i % 20;
    run.classes.push_back({fmt::format("class{}", i), {'\xD8', static_cast<char>(0x80 | (letter & 0x3F))}});
  }
  for (int epoch = 1; epoch <= recipe.epochs; ++epoch) {
    const double loss = 2.0 / epoch;
    run.history.push_back({{"train_loss", loss},
                           {"val_loss", loss + random.uniform(0.1, 0.15)},
                           {"train_accuracy", 1 - loss / 3},
                           {"val_accuracy", recipe.val_accuracy - loss / 3 - random.uniform(0, 0.01)}});
  }
  return run;
}

// Bursts of five. One signer makes every mistake, and the first 60 right answers are leaked.
inline TestOrigins synthetic_origins(const Predictions& test) {
  TestOrigins origins{.group_kind = "burst", .signer_independent = false};
  int right = 0;
  for (const bool hit : test.hits()) {
    origins.groups.push_back(static_cast<int>(origins.groups.size()) / 5);
    origins.signers.emplace_back(hit ? "=careful" : "careless");
    origins.leaked.push_back(hit && ++right <= 60);
  }
  return origins;
}

// The same answers, with a higher validation loss.
inline RunRecord unsure(RunRecord run) {
  std::ranges::fill(run.validation.probabilities.values, 1.0F / run.classes.size());
  return run;
}

// Writes the run into a results folder and returns its id.
inline std::string store(const fs::path& results, const RunRecord& run) {
  write_run(run_folder(results, run.id), run);
  return run.id;
}

inline std::string store(const fs::path& results, const RunRecipe& recipe) {
  return store(results, synthetic_run(recipe));
}

}  // namespace arsl
