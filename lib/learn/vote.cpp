#include "learn/vote.h"

#include <algorithm>

namespace arsl {

Verdicts vote(std::span<const Tensor> members, Vote method) {
  Verdicts verdicts{Tensor(members.front().shape)};
  for (size_t picture = 0; picture < members.front().rows(); ++picture) {
    const std::span<float> mean = verdicts.probabilities.row(picture);
    std::vector<std::pair<int, float>> support(mean.size());
    for (const Tensor& member : members) {
      const std::span<const float> probabilities = member.row(picture);
      if (method == Vote::hard) ++support[argmax(probabilities)].first;
      for (size_t c = 0; c < mean.size(); ++c) {
        support[c].second = mean[c] += probabilities[c] / static_cast<float>(members.size());
      }
    }
    verdicts.classes.push_back(static_cast<int>(std::ranges::max_element(support) - support.begin()));
  }
  return verdicts;
}

}  // namespace arsl
