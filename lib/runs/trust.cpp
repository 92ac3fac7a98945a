#include "runs/trust.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "metrics/confidence.h"

namespace arsl {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Accuracy, pictures, groups, accuracy, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SignerScore, pictures, accuracy)

namespace {

std::map<std::string, SignerScore> score_signers(const Hits& hits, const std::vector<std::string>& signers) {
  std::map<std::string, SignerScore> scores;
  for (size_t i = 0; i < signers.size(); ++i) {
    SignerScore& score = scores[signers[i]];
    ++score.pictures;
    score.accuracy += hits[i] ? 1 : 0;
  }
  for (auto& [signer, score] : scores) score.accuracy /= static_cast<double>(score.pictures);
  return scores;
}

void add_leakage(Trust& trust, const Hits& hits, std::span<const int> groups,
                 const std::vector<bool>& leaked) {
  Hits novel_hits;
  std::vector<int> novel_groups;
  for (size_t i = 0; i < hits.size(); ++i) {
    if (leaked[i]) continue;
    novel_hits.push_back(hits[i]);
    novel_groups.push_back(groups[i]);
  }
  trust.leakage = static_cast<double>(hits.size() - novel_hits.size()) / static_cast<double>(hits.size());
  if (novel_hits.empty()) return;
  trust.novel = novel_hits.size() == hits.size() ? trust.test : grouped_accuracy(novel_hits, novel_groups);
}

template <typename Value>
void read_nullable(const nlohmann::json& json, std::optional<Value>& value) {
  if (!json.is_null()) value = json.get<Value>();
}

}  // namespace

std::vector<int> TestOrigins::groups_of(size_t pictures) const {
  if (!groups.empty()) return groups;
  std::vector<int> alone(pictures);
  std::iota(alone.begin(), alone.end(), 0);
  return alone;
}

Trust assess(const Hits& hits, std::span<const float> confidences, const TestOrigins& origins) {
  const std::vector<int> groups = origins.groups_of(hits.size());
  Trust trust{.test = grouped_accuracy(hits, groups),
              .group_kind = origins.group_kind,
              .signer_independent = origins.signer_independent,
              .signers = score_signers(hits, origins.signers),
              .ece = reliability(hits, confidences).error};
  if (!origins.leaked.empty()) add_leakage(trust, hits, groups, origins.leaked);
  return trust;
}

void to_json(nlohmann::json& json, const Trust& trust) {
  json = {{"test", trust.test},
          {"group_kind", trust.group_kind},
          {"leakage", trust.leakage},
          {"novel", trust.novel},
          {"signer_independent", trust.signer_independent},
          {"signers", trust.signers},
          {"ece", trust.ece}};
}

void from_json(const nlohmann::json& json, Trust& trust) {
  json.at("test").get_to(trust.test);
  json.at("group_kind").get_to(trust.group_kind);
  read_nullable(json.at("leakage"), trust.leakage);
  read_nullable(json.at("novel"), trust.novel);
  read_nullable(json.at("signer_independent"), trust.signer_independent);
  json.at("signers").get_to(trust.signers);
  trust.ece = json.value("ece", 0.0);  // a detector has none
}

}  // namespace arsl
