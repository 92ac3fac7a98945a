// Several classifiers' answers as one.
#pragma once

#include <span>

#include "core/names.h"
#include "core/tensor.h"

namespace arsl {

enum class Vote {
  hard,  // the class that most members chose; the mean probability breaks a tie
  soft,  // the class with the highest mean probability
};
inline Names names_of(Vote /*unused*/) { return {"hard", "soft"}; }

struct Verdicts {
  Tensor probabilities;  // the members' mean
  std::vector<int> classes;
};

// Each member gives [pictures, classes]. One member is its own verdict under either method.
Verdicts vote(std::span<const Tensor> members, Vote method);

}  // namespace arsl
