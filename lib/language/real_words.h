// Tells a real Arabic word from a typo, by a list of common words and the grammar that builds on them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_set>

namespace arsl {

// Where it errs, it takes a typo for a word, which is then spelled instead of being shown as a wrong sign.
class RealWords {
 public:
  // A list like datasets/common-words.txt.
  explicit RealWords(const std::filesystem::path& list);

  // Makes a word real, and with it its other genders, numbers and persons. Takes a key_of, as does
  // `contains`.
  void add_family(std::u32string_view key);

  // Whether it is a known stem with any clitics and endings.
  bool contains(std::u32string_view key) const;

 private:
  void add_root(const std::u32string& root);
  void add_verb(const std::u32string& past, bool drops_alef);
  void add_tenses(const std::u32string& past, const std::u32string& present);

  std::unordered_set<std::u32string> nouns_;
  std::unordered_set<std::u32string> pasts_;
  std::unordered_set<std::u32string> presents_;  // without the letter of the person
};

}  // namespace arsl
