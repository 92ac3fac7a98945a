// Finds the dictionary's form for a typed word or phrase: as it stands, or past a typo.
#pragma once

#include <optional>

#include "language/dictionary.h"
#include "language/real_words.h"

namespace arsl {

// The fewest insertions, deletions, substitutions and swaps of two neighbours that turn one into the other.
size_t typo_distance(std::u32string_view from, std::u32string_view to);

struct Match {
  const Dictionary::Form* form = nullptr;
  double score = 1;  // 1 − distance / longer length; under 1 for a correction
};

class Matcher {
 public:
  // Keeps a reference to the dictionary. A threshold of 1 corrects nothing.
  Matcher(const Dictionary& dictionary, double threshold);

  // Nothing if two entries fit equally well.
  std::optional<Match> find(const Spelling& typed) const;

  size_t most_words_in_a_phrase() const { return most_words_; }

 private:
  const RealWords& real_words() const;
  double score_as_typo(const Spelling& typed, const std::u32string& key, const Dictionary::Form& form) const;
  bool changes_no_real_word(std::u32string_view key, std::u32string_view wanted) const;

  const Dictionary& dictionary_;
  double threshold_;
  mutable std::optional<RealWords> real_words_;  // read when first needed, which most texts never do
  std::vector<uint64_t> letter_sets_;            // of each form
  size_t most_words_ = 1;
};

}  // namespace arsl
