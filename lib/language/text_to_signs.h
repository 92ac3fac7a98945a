// From Arabic text to signs: dictionary words where there are any, and otherwise letters.
#pragma once

#include <optional>

#include "language/dictionary.h"

namespace arsl {

constexpr size_t max_text_size = 1 << 20;

// One edit in a word of five letters.
constexpr double default_match_threshold = 0.8;

struct Correction {
  std::string to;  // the dictionary's word or synonym
  double score = 0;
};

// A word or phrase of the text.
struct SignedWord {
  std::string text;                        // as typed
  std::optional<Dictionary::Entry> entry;  // none if it is spelled
  std::optional<Correction> correction;
  std::vector<std::string> signs;    // the entry's word, or letters
  std::vector<std::string> no_sign;  // its characters that have none, then the punctuation beside it
};

// Every word of the text, in order. Text that is empty, too long, not UTF-8 or not Arabic is an InputError.
std::vector<SignedWord> text_to_signs(std::string_view text, const Dictionary& dictionary,
                                      double threshold = default_match_threshold);

// A line for each word, with tabs between its text, kind, signs and any notes.
std::string format_signs(const std::vector<SignedWord>& words);

// A list of {text, kind, signs}, with label, correction and no_sign where they apply.
std::string format_signs_json(const std::vector<SignedWord>& words);

// The characters, each once and in order, with spaces between them.
std::string list_once(const std::vector<std::string>& characters);

}  // namespace arsl
