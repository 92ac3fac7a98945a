// How far a run's test accuracy can be trusted.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "metrics/uncertainty.h"

namespace arsl {

// Where a split's test pictures come from. Each list has an entry for each of them, or is empty if unknown.
struct TestOrigins {
  std::vector<int> groups;             // numbered from 0, with no gaps
  std::string group_kind = "picture";  // or "burst" or "signer"
  std::vector<std::string> signers;
  std::vector<bool> leaked;  // whether it has a near-duplicate in training
  std::optional<bool> signer_independent;

  // Unknown groups are single pictures.
  std::vector<int> groups_of(size_t pictures) const;
  bool operator==(const TestOrigins&) const = default;
};

struct SignerScore {
  size_t pictures = 0;
  double accuracy = 0;
};

// Whatever is absent is unknown.
struct Trust {
  Accuracy test;
  std::string group_kind;
  std::optional<double> leakage;  // the share of test pictures with a near-duplicate in training
  std::optional<Accuracy> novel;  // on the other test pictures, if there are any
  std::optional<bool> signer_independent;
  std::map<std::string, SignerScore> signers;
  double ece = 0;
};

Trust assess(const Hits& hits, std::span<const float> confidences, const TestOrigins& origins);

void to_json(nlohmann::json& json, const Trust& trust);
void from_json(const nlohmann::json& json, Trust& trust);

}  // namespace arsl
