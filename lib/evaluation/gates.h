// Turns gates into checks. A gate that could pass without judging anything is an InputError.
#pragma once

#include "evaluation/evaluation.h"

namespace arsl {

// The name of the file that a later evaluation can take as its baseline.
constexpr const char* evaluation_file = "evaluation.json";

// Empty if there is none.
fs::path baseline_file(const Gates& gates);

class Gatekeeper {
 public:
  Gatekeeper(Gates gates, std::span<const NamedModel> models);

  // Without their values, so it needs no scores yet.
  std::vector<Check> checks_for(const Evaluation& evaluation) const;

 private:
  struct Entry {
    std::string model;
    std::string dataset;
    std::string pictures_hash;
    size_t pictures;
    double score;
  };

  void read_baseline();
  const Entry& entry_for(const Evaluation& evaluation) const;

  Gates gates_;
  std::vector<Entry> baseline_;
};

}  // namespace arsl
