#include "language/arabic.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include "core/error.h"

namespace arsl {
namespace {

constexpr char32_t tatweel = 0x0640;
constexpr char32_t shadda = 0x0651;
constexpr char32_t hamza_above = 0x0654;
constexpr std::u32string_view vowels = U"\u064E\u064F\u0650\u0652";
constexpr std::u32string_view signed_letters = U"أبتثجحخدذرزسشصضطظعغفقكلمنهويةئ٠١٢٣٤٥٦٧٨٩";

bool is_among(char32_t letter, std::u32string_view letters) {
  return letters.find(letter) != std::u32string_view::npos;
}

char32_t swapped(char32_t letter, std::u32string_view from, std::u32string_view to) {
  const size_t place = from.find(letter);
  return place == std::u32string_view::npos ? letter : to[place];
}

// Unicode's general category, such as "Lo" or "Mn".
std::string_view category_of(char32_t letter) {
  return utf8proc_category_string(static_cast<utf8proc_int32_t>(letter));
}

std::u32string from_utf8(std::string_view text) {
  std::u32string letters;
  while (!text.empty()) {
    utf8proc_int32_t letter = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &letter);
    if (size < 0) reject("the text is not UTF-8; save it as UTF-8");
    letters += static_cast<char32_t>(letter);
    text.remove_prefix(size);
  }
  return letters;
}

std::u32string nfkc(const std::string& text) {
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> bytes(
      utf8proc_NFKC(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), &std::free);
  if (!bytes) throw std::bad_alloc();
  return from_utf8(reinterpret_cast<const char*>(bytes.get()));
}

enum class Kind { letter, number, symbol, punctuation, space, mark };

// A mark belongs to whatever precedes it.
Kind kind_of(char32_t letter) {
  const std::string_view category = category_of(letter);
  if (category[0] == 'M' || category == "Cf" || letter == tatweel) return Kind::mark;
  if (category[0] == 'L') return Kind::letter;
  if (category[0] == 'N') return Kind::number;
  if (category[0] == 'Z' || category == "Cc") return Kind::space;
  return category[0] == 'P' ? Kind::punctuation : Kind::symbol;
}

Kind kind_at(std::u32string_view text, size_t at) {
  const Kind kind = kind_of(text[at]);
  const bool inside_number = kind == Kind::punctuation && at > 0 && at + 1 < text.size() &&
                             category_of(text[at - 1]) == "Nd" && category_of(text[at + 1]) == "Nd";
  return inside_number ? Kind::number : kind;
}

// Letters that Persian and Urdu keyboards give, and digits, in the form that names their sign.
char32_t in_arabic_form(char32_t letter) {
  return swapped(letter, U"یکھہ0123456789۰۱۲۳۴۵۶۷۸۹", U"يكهه٠١٢٣٤٥٦٧٨٩٠١٢٣٤٥٦٧٨٩");
}

void add_mark(Spelling& word, char32_t mark) {
  if (word.letters.empty()) return;
  if (is_among(mark, vowels)) word.diacritics.back().vowel = mark;
  if (mark == shadda) word.diacritics.back().shadda = true;
  if (mark != hamza_above) return;
  // NFKC leaves it apart from ى, Persian yeh and tatweel, where it is a letter all the same.
  if (!is_among(word.letters.back(), U"ىی")) {
    word.letters += U'ئ';
    word.diacritics.emplace_back();
  }
  word.letters.back() = U'ئ';
}

Word word_of(std::u32string_view typed) {
  Word word{.text = to_utf8(typed)};
  for (const char32_t letter : nfkc(word.text)) {
    const Kind kind = kind_of(letter);
    if (kind == Kind::mark) {
      add_mark(word.spelling, letter);
    } else if (kind != Kind::space) {  // which only a ligature such as ﷺ holds
      word.spelling.letters += letter;
      word.spelling.diacritics.emplace_back();
    }
  }
  return word;
}

size_t end_of_word(std::u32string_view text, size_t start) {
  const Kind kind = kind_at(text, start);
  size_t end = start + 1;
  while (end < text.size() && (kind_at(text, end) == kind || kind_at(text, end) == Kind::mark)) ++end;
  return end;
}

}  // namespace

void Spelling::append_word(const Spelling& word) {
  if (!letters.empty()) {
    letters += U' ';
    diacritics.emplace_back();
  }
  letters += word.letters;
  diacritics.insert(diacritics.end(), word.diacritics.begin(), word.diacritics.end());
}

std::vector<Word> split_words(std::string_view utf8) {
  const std::u32string decoded = from_utf8(utf8);
  const std::u32string_view text = decoded;
  std::vector<Word> words;
  std::vector<std::string> opening;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    const Kind kind = kind_at(text, at);
    if (kind == Kind::punctuation) {
      (words.empty() ? opening : words.back().punctuation).push_back(to_utf8(text.substr(at, 1)));
      if (!words.empty()) words.back().ends_phrase = true;
    } else if (kind != Kind::space && kind != Kind::mark) {
      end = end_of_word(text, at);
      Word word = word_of(text.substr(at, end - at));
      if (word.spelling.letters.empty()) continue;
      word.punctuation = std::exchange(opening, {});
      words.push_back(std::move(word));
    }
  }
  return words;
}

Spelling spelling_of(std::string_view text) {
  Spelling phrase;
  for (const Word& word : split_words(text)) phrase.append_word(word.spelling);
  return phrase;
}

std::u32string key_of(std::u32string_view letters) {
  std::u32string key(letters);
  for (char32_t& letter : key) letter = swapped(in_arabic_form(letter), U"آأإٱىة", U"اااايه");
  return key;
}

bool diacritics_conflict(const Spelling& typed, const Spelling& known) {
  // People leave out a shadda more often than a vowel, so only a typed one counts.
  return !std::ranges::equal(typed.diacritics, known.diacritics, [](Diacritics given, Diacritics wanted) {
    if (wanted.vowel == 0) return true;
    return (given.vowel == 0 || given.vowel == wanted.vowel) && (!given.shadda || wanted.shadda);
  });
}

std::string without_vowels(std::string_view text) {
  std::u32string letters = nfkc(std::string(text));
  std::erase_if(letters, [](char32_t letter) {
    return is_among(letter, vowels) || letter == shadda || letter == tatweel || category_of(letter) == "Cf";
  });
  return to_utf8(letters);
}

bool is_letter(char32_t letter) { return category_of(letter)[0] == 'L'; }

bool is_arabic_letter(char32_t letter) { return letter >= 0x0600 && letter <= 0x06FF && is_letter(letter); }

std::string to_utf8(std::u32string_view letters) {
  std::string text;
  for (const char32_t letter : letters) {
    utf8proc_uint8_t bytes[4];
    text.append(bytes, bytes + utf8proc_encode_char(static_cast<utf8proc_int32_t>(letter), bytes));
  }
  return text;
}

std::vector<SpelledLetter> fingerspell(std::u32string_view letters) {
  std::vector<SpelledLetter> signs;
  while (!letters.empty()) {
    const bool article = signs.empty() && (letters.starts_with(U"ال") || letters.starts_with(U"ٱل"));
    if (article || letters.starts_with(U"لا")) {
      signs.push_back({article ? "ال" : "لا"});
      letters.remove_prefix(2);
    } else {
      const char32_t sign = swapped(in_arabic_form(letters[0]), U"اآإٱىؤ", U"أأأأيو");
      signs.push_back({to_utf8({&sign, 1}), is_among(sign, signed_letters)});
      letters.remove_prefix(1);
    }
  }
  return signs;
}

}  // namespace arsl
