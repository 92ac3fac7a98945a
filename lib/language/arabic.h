// Arabic text as words, as keys to compare, and as the signs of the finger alphabet.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace arsl {

// The diacritics on one letter that tell homographs apart. Tanween only marks case, so it is not kept.
struct Diacritics {
  char32_t vowel = 0;  // fatha, damma, kasra or sukun
  bool shadda = false;

  bool operator==(const Diacritics&) const = default;
};

// A word or phrase in NFKC, without tatweel or invisible marks. Hamza, ة and ى are as they were typed.
struct Spelling {
  std::u32string letters;              // the words of a phrase are one space apart
  std::vector<Diacritics> diacritics;  // for each of those

  void append_word(const Spelling& word);
  bool operator==(const Spelling&) const = default;
};

struct Word {
  std::string text;  // as typed
  Spelling spelling;
  std::vector<std::string> punctuation;  // what follows it; the first word also has what precedes it
  bool ends_phrase = false;              // punctuation follows it
};

// Takes UTF-8. A word is a run of letters, of digits or of symbols; 3.5 is one.
std::vector<Word> split_words(std::string_view text);

// All the words of a text as one phrase.
Spelling spelling_of(std::string_view text);

// What matching compares, letter for letter: آ أ إ ٱ as ا, ى as ي, ة as ه, and Persian letters and all digits
// in one form.
std::u32string key_of(std::u32string_view letters);

// Whether a diacritic on one rules out the other. Takes spellings of one length.
bool diacritics_conflict(const Spelling& typed, const Spelling& known);

// The text without its short vowels, sukun and shadda.
std::string without_vowels(std::string_view text);

bool is_arabic_letter(char32_t letter);
bool is_letter(char32_t letter);
std::string to_utf8(std::u32string_view letters);

struct SpelledLetter {
  std::string text;  // the sign's letter, or the character that has none
  bool has_sign = true;
};

// The signs of one word. ال is one sign at its start, and لا anywhere. Digits are named ٠ to ٩.
std::vector<SpelledLetter> fingerspell(std::u32string_view letters);

}  // namespace arsl
