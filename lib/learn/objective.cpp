#include "learn/objective.h"

#include <algorithm>
#include <cmath>

#include "learn/head.h"

namespace arsl {
namespace {

// Turns logits into probabilities, and returns the logarithm of their normaliser.
float softmax_in_place(std::span<float> values) {
  const float largest = std::ranges::max(values);
  float sum = 0;
  for (float& value : values) sum += value = std::exp(value - largest);
  for (float& value : values) value /= sum;
  return largest + std::log(sum);
}

// One class's share of the loss, and its derivative by that class's probability, times the probability.
struct Term {
  float loss;
  float pull;
};

Term term(Loss loss, float probability, float log_probability, float target, float classes) {
  if (loss == Loss::cross_entropy) return {-target * log_probability, -target};
  if (loss == Loss::squared_error) {
    const float error = probability - target;
    return {error * error, 2 * error * probability};
  }
  const float yes = probability + probability_floor;
  const float no = 1 - probability + probability_floor;
  return {-(target * std::log(yes) + (1 - target) * std::log(no)) / classes,
          ((1 - target) / no - target / yes) * probability / classes};
}

void evaluate_logits(const Objective& objective, const Tensor& logits, std::span<const int> labels,
                     Tally& tally, Tensor& gradient) {
  gradient = logits;
  const auto classes = static_cast<float>(logits.row_size());
  std::vector<float> pulls(logits.row_size());
  for (size_t row = 0; row < labels.size(); ++row) {
    const std::span<const float> scores = logits.row(row);
    const std::span<float> values = gradient.row(row);
    const float normaliser = softmax_in_place(values);
    const float weight = objective.class_weights[labels[row]];
    float total_pull = 0;
    for (int c = 0; c < std::ssize(values); ++c) {
      const float target =
          objective.label_smoothing / classes + (c == labels[row] ? 1 - objective.label_smoothing : 0);
      const Term share = term(objective.loss, values[c], scores[c] - normaliser, target, classes);
      tally.loss += weight * share.loss;
      total_pull += pulls[c] = share.pull;
    }
    const float scale = weight / static_cast<float>(labels.size());
    for (size_t c = 0; c < values.size(); ++c) values[c] = scale * (pulls[c] - values[c] * total_pull);
    if (argmax(scores) == labels[row]) ++tally.right;
  }
  tally.samples += static_cast<double>(labels.size());
}

void evaluate_reconstruction(float weight, const Tensor& reconstruction, const Tensor& features, Tally& tally,
                             Tensor& gradient) {
  gradient = reconstruction;
  const float scale = 2 * weight / static_cast<float>(features.values.size());
  double squares = 0;
  for (size_t i = 0; i < features.values.size(); ++i) {
    const float error = reconstruction.values[i] - features.values[i];
    squares += error * error;
    gradient.values[i] = scale * error;
  }
  tally.reconstruction_loss += squares / static_cast<double>(features.row_size());
}

}  // namespace

Figures Tally::figures(const std::string& prefix) const {
  Figures figures{{prefix + "_loss", loss / samples}};
  if (detection_losses.empty()) figures[prefix + "_accuracy"] = right / samples;
  for (const auto& [name, sum] : detection_losses) figures[prefix + "_" + name] = sum / samples;
  if (reconstruction_loss != 0) figures[prefix + "_reconstruction_loss"] = reconstruction_loss / samples;
  return figures;
}

void evaluate_objective(const Objective& objective, const std::vector<Tensor>& outputs,
                        std::span<const int> labels, Tally& tally, std::vector<Tensor>* gradients) {
  std::vector<Tensor> unused;
  std::vector<Tensor>& by_output = gradients != nullptr ? *gradients : unused;
  by_output.resize(outputs.size());
  evaluate_logits(objective, outputs[head_output::logits], labels, tally, by_output[head_output::logits]);
  if (outputs.size() > head_output::reconstruction) {
    evaluate_reconstruction(objective.reconstruction_weight, outputs[head_output::reconstruction],
                            outputs[head_output::features], tally, by_output[head_output::reconstruction]);
  }
}

std::vector<float> balanced_weights(std::span<const int> labels, int classes) {
  std::vector<float> weights(classes);
  for (const int label : labels) ++weights[label];
  for (float& weight : weights) {
    weight = static_cast<float>(labels.size()) / (static_cast<float>(classes) * std::max(weight, 1.0F));
  }
  return weights;
}

Tensor softmax(Tensor logits) {
  for (size_t row = 0; row < logits.rows(); ++row) softmax_in_place(logits.row(row));
  return logits;
}

}  // namespace arsl
