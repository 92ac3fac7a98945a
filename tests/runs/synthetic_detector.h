// Made-up detectors' runs, for the tests of run folders and of the report.
#pragma once

#include "runs/synthetic_run.h"

namespace arsl {

// One box to a picture. The first `share` of the pictures have it found exactly, and the others missed.
inline Detections synthetic_detections(const RunRecipe& recipe, double share) {
  Detections set;
  for (int i = 0; i < recipe.pictures; ++i) {
    const LabelledBox truth{{0.25F, 0.125F, 0.75F, 0.5F}, i % recipe.classes};
    BoxedPicture picture{200, 100, {truth}};
    if (i < std::round(share * recipe.pictures)) picture.detections = {{truth.box, truth.label, 0.9F}};
    set.paths.push_back(fmt::format("images/{}.png", i));
    set.pictures.push_back(picture);
  }
  return set;
}

// The recipe's accuracies are the shares of boxes found.
inline RunRecord synthetic_detector(const RunRecipe& recipe) {
  RunRecord run = synthetic_run(recipe);
  run.validation = run.test = {};
  run.detector = {synthetic_detections(recipe, recipe.val_accuracy),
                  synthetic_detections(recipe, recipe.test_accuracy)};
  for (Figures& epoch : run.history) {
    const double loss = epoch.at("train_loss");
    epoch = {{"train_box_loss", loss},
             {"train_class_loss", loss},
             {"train_dfl_loss", loss},
             {"val_map50", 1 / loss}};
  }
  return run;
}

}  // namespace arsl
