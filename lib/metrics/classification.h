// Scores from true and predicted classes, as scikit-learn computes them.
#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <vector>

namespace arsl {

// One class against the rest, or a mean of those over classes. A ratio with nothing to divide by is 0.
struct Rates {
  double precision = 0;
  double recall = 0;  // also called sensitivity
  double f1 = 0;
  double specificity = 0;
  double g_measure = 0;  // the square root of precision times recall
};

struct ClassScores : Rates {
  size_t support = 0;  // the pictures that truly are of this class
};

// Counts, as [true class][predicted class].
using Confusion = std::vector<std::vector<size_t>>;

// Means leave out a class that is neither present nor predicted.
struct Scores {
  size_t pictures = 0;
  double accuracy = 0;
  // The mean over classes of the share of pictures rightly put in or out of the class. Some papers call this
  // accuracy; it is far higher.
  double one_vs_rest_accuracy = 0;
  Rates macro;
  Rates weighted;  // by support
  std::vector<ClassScores> per_class;
  Confusion confusion;
};

Scores score(std::span<const int> labels, std::span<const int> predicted, int classes);

// Flat keys: accuracy, macro_f1, weighted_recall and so on, with the lists per_class and confusion.
void to_json(nlohmann::json& json, const Scores& scores);
// Reads all but per_class and confusion.
void from_json(const nlohmann::json& json, Scores& scores);

struct Spread {
  double mean = 0;
  double deviation = 0;  // of a sample (n - 1); 0 for a single value
};

Spread spread_of(std::span<const double> values);

}  // namespace arsl
