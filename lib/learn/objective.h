// What a network is trained to make small.
#pragma once

#include <optional>
#include <span>

#include "core/history.h"
#include "core/names.h"
#include "core/tensor.h"

namespace arsl {

// Each compares the softmax of the logits with the smoothed one-hot target.
enum class Loss { cross_entropy, binary_cross_entropy, squared_error };
inline Names names_of(Loss /*unused*/) { return {"cross_entropy", "binary_cross_entropy", "squared_error"}; }

// Added to probabilities under binary cross-entropy's logarithms; Keras' constant.
constexpr float probability_floor = 1e-7F;

// Each true box takes the `positives` cells inside it with the highest score^score_power × IoU^iou_power.
// The loss is box_gain × (1 − CIoU) + class_gain × BCE + dfl_gain × DFL.
struct DetectionObjective {
  double box_gain = 7.5;
  double class_gain = 0.5;
  double dfl_gain = 1.5;
  int positives = 10;
  double score_power = 0.5;
  double iou_power = 6;
};

// The mean over a batch of class weight × loss, plus the mean squared reconstruction error if there is one.
struct Objective {
  Loss loss = Loss::cross_entropy;
  float label_smoothing = 0;
  float reconstruction_weight = 1;
  std::vector<float> class_weights;             // one for each class
  std::optional<DetectionObjective> detection;  // takes the place of all the above
};

// Sums over the samples seen so far.
struct Tally {
  double samples = 0;
  double right = 0;
  double loss = 0;
  double reconstruction_loss = 0;
  Figures detection_losses;  // a detector's box_loss, class_loss and dfl_loss; it has no right answers

  // The means, named "<prefix>_loss" and so on.
  Figures figures(const std::string& prefix) const;
};

// Adds a head's outputs for a batch to the tally. If asked, also gives the objective's gradient for each
// output; that of an output which takes none stays empty.
void evaluate_objective(const Objective& objective, const std::vector<Tensor>& outputs,
                        std::span<const int> labels, Tally& tally, std::vector<Tensor>* gradients = nullptr);

// Weights that give every class the same total, and the samples a mean of 1.
std::vector<float> balanced_weights(std::span<const int> labels, int classes);

// Of each row.
Tensor softmax(Tensor logits);

}  // namespace arsl
