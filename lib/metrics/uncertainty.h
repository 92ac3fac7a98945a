// Intervals and tests for pictures that come in groups, such as a signer's or one burst's, and so are not
// independent.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace arsl {

// Whether each picture was given its true class.
using Hits = std::vector<bool>;

Hits hits_of(std::span<const int> labels, std::span<const int> predicted);

struct Accuracy {
  size_t pictures = 0;
  size_t groups = 0;
  double accuracy = 0;
  double low = 0;  // of the 95% interval
  double high = 1;
};

// The interval is the percentile bootstrap's over whole groups, widened where need be to Wilson's for
// independent pictures: with no mistakes, the bootstrap alone would claim certainty. One group tells nothing
// of the others, and gives 0 to 1. `groups` numbers each picture's group, from 0.
Accuracy grouped_accuracy(const Hits& hits, std::span<const int> groups);

// The exact two-sided p-value that two classifiers are equally accurate, from swapping their answers on whole
// groups in every possible way. With a picture to a group it is McNemar's exact test.
double paired_p_value(const Hits& first, const Hits& second, std::span<const int> groups);

// Holm's correction for making all of these tests.
std::vector<double> holm_corrected(std::vector<double> p_values);

}  // namespace arsl
