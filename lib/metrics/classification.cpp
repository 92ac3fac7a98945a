#include "metrics/classification.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/error.h"

namespace arsl {
namespace {

constexpr std::array<std::pair<const char*, double Rates::*>, 5> rate_fields = {{
    {"precision", &Rates::precision},
    {"recall", &Rates::recall},
    {"f1", &Rates::f1},
    {"specificity", &Rates::specificity},
    {"g_measure", &Rates::g_measure},
}};

double ratio(double part, double whole) { return whole == 0 ? 0 : part / whole; }

Confusion count_confusion(std::span<const int> labels, std::span<const int> predicted, int classes) {
  if (labels.size() != predicted.size()) {
    fail("cannot score {} predictions against {} labels", predicted.size(), labels.size());
  }
  Confusion confusion(classes, std::vector<size_t>(classes));
  for (size_t i = 0; i < labels.size(); ++i) {
    if (std::min(labels[i], predicted[i]) < 0 || std::max(labels[i], predicted[i]) >= classes) {
      fail("cannot score label {} predicted as {}: there are {} classes", labels[i], predicted[i], classes);
    }
    ++confusion[labels[i]][predicted[i]];
  }
  return confusion;
}

struct OneVsRest {
  size_t hits = 0;
  size_t present = 0;
  size_t predicted = 0;
  size_t rightly_refused = 0;
};

OneVsRest one_vs_rest(const Confusion& confusion, size_t label, size_t pictures) {
  OneVsRest counts{.hits = confusion[label][label]};
  for (size_t other = 0; other < confusion.size(); ++other) {
    counts.present += confusion[label][other];
    counts.predicted += confusion[other][label];
  }
  counts.rightly_refused = pictures + counts.hits - counts.present - counts.predicted;
  return counts;
}

ClassScores class_scores(const OneVsRest& counts, size_t pictures) {
  ClassScores scores;
  scores.support = counts.present;
  scores.precision = ratio(counts.hits, counts.predicted);
  scores.recall = ratio(counts.hits, counts.present);
  scores.f1 = ratio(2 * counts.hits, counts.present + counts.predicted);
  scores.specificity = ratio(counts.rightly_refused, pictures - counts.present);
  scores.g_measure = std::sqrt(scores.precision * scores.recall);
  return scores;
}

Rates mean_rates(const std::vector<ClassScores>& per_class, const std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  Rates mean;
  for (const auto& [name, field] : rate_fields) {
    for (size_t i = 0; i < per_class.size(); ++i) mean.*field += weights[i] * per_class[i].*field;
    mean.*field = ratio(mean.*field, total);
  }
  return mean;
}

void put_rates(nlohmann::json& json, const std::string& prefix, const Rates& rates) {
  for (const auto& [name, field] : rate_fields) json[prefix + name] = rates.*field;
}

Rates get_rates(const nlohmann::json& json, const std::string& prefix) {
  Rates rates;
  for (const auto& [name, field] : rate_fields) json.at(prefix + name).get_to(rates.*field);
  return rates;
}

}  // namespace

Scores score(std::span<const int> labels, std::span<const int> predicted, int classes) {
  Scores scores{.pictures = labels.size(), .confusion = count_confusion(labels, predicted, classes)};
  std::vector<double> occurs(classes);
  std::vector<double> support(classes);
  size_t hits = 0;
  size_t right_decisions = 0;
  for (int label = 0; label < classes; ++label) {
    const OneVsRest counts = one_vs_rest(scores.confusion, label, scores.pictures);
    scores.per_class.push_back(class_scores(counts, scores.pictures));
    if (counts.present + counts.predicted == 0) continue;
    occurs[label] = 1;
    support[label] = counts.present;
    hits += counts.hits;
    right_decisions += counts.hits + counts.rightly_refused;
  }
  scores.accuracy = ratio(hits, scores.pictures);
  scores.one_vs_rest_accuracy = ratio(right_decisions, scores.pictures * std::ranges::count(occurs, 1));
  scores.macro = mean_rates(scores.per_class, occurs);
  scores.weighted = mean_rates(scores.per_class, support);
  return scores;
}

void to_json(nlohmann::json& json, const Scores& scores) {
  json["pictures"] = scores.pictures;
  json["accuracy"] = scores.accuracy;
  json["one_vs_rest_accuracy"] = scores.one_vs_rest_accuracy;
  put_rates(json, "macro_", scores.macro);
  put_rates(json, "weighted_", scores.weighted);
  json["macro_sensitivity"] = scores.macro.recall;
  json["confusion"] = scores.confusion;
  nlohmann::json& per_class = json["per_class"] = nlohmann::json::array();
  for (const ClassScores& one : scores.per_class) {
    put_rates(per_class.emplace_back(), "", one);
    per_class.back()["support"] = one.support;
  }
}

void from_json(const nlohmann::json& json, Scores& scores) {
  json.at("pictures").get_to(scores.pictures);
  json.at("accuracy").get_to(scores.accuracy);
  json.at("one_vs_rest_accuracy").get_to(scores.one_vs_rest_accuracy);
  scores.macro = get_rates(json, "macro_");
  scores.weighted = get_rates(json, "weighted_");
}

Spread spread_of(std::span<const double> values) {
  const double mean = ratio(std::accumulate(values.begin(), values.end(), 0.0), values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, values.size() < 2 ? 0 : std::sqrt(squares / (values.size() - 1))};
}

}  // namespace arsl
