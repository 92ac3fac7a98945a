#include "language/text_to_signs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "core/error.h"
#include "language/matcher.h"

namespace arsl {
namespace {

using Words = std::span<const Word>;

// The first words, up to `most`, that no punctuation divides.
Words first_phrase(Words words, size_t most) {
  size_t count = 1;
  while (count < std::min(most, words.size()) && !words[count - 1].ends_phrase) ++count;
  return words.first(count);
}

SignedWord signed_as(Words phrase, const Match& match, const Dictionary& dictionary) {
  SignedWord word{.entry = dictionary.entries()[match.form->entry]};
  for (const Word& each : phrase) word.text += (word.text.empty() ? "" : " ") + each.text;
  word.signs = {word.entry->word};
  if (match.score < 1) word.correction = {without_vowels(match.form->text), match.score};
  return word;
}

SignedWord spelled(const Word& typed) {
  SignedWord word{.text = typed.text};
  for (SpelledLetter& letter : fingerspell(typed.spelling.letters)) {
    (letter.has_sign ? word.signs : word.no_sign).push_back(std::move(letter.text));
  }
  return word;
}

// The longest phrase that the dictionary has, or else the first word spelled; and how many words that takes.
std::pair<SignedWord, size_t> sign_first(Words words, const Matcher& matcher, const Dictionary& dictionary) {
  for (size_t count = first_phrase(words, matcher.most_words_in_a_phrase()).size(); count > 0; --count) {
    Spelling typed;
    for (const Word& word : words.first(count)) typed.append_word(word.spelling);
    if (const auto match = matcher.find(typed))
      return {signed_as(words.first(count), *match, dictionary), count};
  }
  return {spelled(words[0]), 1};
}

// Digits have signs, but do not make English text Arabic.
void check_is_arabic(Words typed, const std::vector<SignedWord>& words) {
  const auto holds = [&](bool (*is_wanted)(char32_t)) {
    return std::ranges::any_of(
        typed, [&](const Word& word) { return std::ranges::any_of(word.spelling.letters, is_wanted); });
  };
  if (std::ranges::any_of(words, [](const SignedWord& word) { return word.entry.has_value(); })) return;
  if (holds(is_letter) && !holds(is_arabic_letter)) {
    reject("the text has no Arabic letters; Latin and other scripts have no signs, so write it in Arabic");
  }
  if (std::ranges::all_of(words, [](const SignedWord& word) { return word.signs.empty(); })) {
    reject("nothing in the text has a sign; give Arabic words or digits");
  }
}

const char* kind_of(const SignedWord& word) { return word.entry ? "word" : "spelled"; }

}  // namespace

std::vector<SignedWord> text_to_signs(std::string_view text, const Dictionary& dictionary, double threshold) {
  if (text.size() > max_text_size) reject("the text is over {} MiB; give it in parts", max_text_size >> 20);
  if (text.find('\0') != std::string_view::npos) reject("the text is not UTF-8; save it as UTF-8");
  const std::vector<Word> typed = split_words(text);
  if (typed.empty())
    reject("the text is empty of words; give Arabic text as an argument or on standard input");
  const Matcher matcher(dictionary, threshold);
  std::vector<SignedWord> words;
  for (Words rest = typed; !rest.empty();) {
    auto [word, count] = sign_first(rest, matcher, dictionary);
    for (const Word& each : rest.first(count)) {
      word.no_sign.insert(word.no_sign.end(), each.punctuation.begin(), each.punctuation.end());
    }
    words.push_back(std::move(word));
    rest = rest.subspan(count);
  }
  check_is_arabic(typed, words);
  return words;
}

std::string format_signs(const std::vector<SignedWord>& words) {
  std::string text;
  for (const SignedWord& word : words) {
    text += fmt::format("{}\t{}\t{}", word.text, kind_of(word), fmt::join(word.signs, " "));
    if (word.correction)
      text += fmt::format("\tcorrected to {} ({:.2f})", word.correction->to, word.correction->score);
    if (!word.no_sign.empty()) text += "\tno sign for " + list_once(word.no_sign);
    text += '\n';
  }
  return text;
}

std::string format_signs_json(const std::vector<SignedWord>& words) {
  auto list = nlohmann::ordered_json::array();
  for (const SignedWord& word : words) {
    nlohmann::ordered_json item{{"text", word.text}, {"kind", kind_of(word)}, {"signs", word.signs}};
    if (word.entry && !word.entry->label.empty()) item["label"] = word.entry->label;
    if (word.correction)
      item["correction"] = {{"to", word.correction->to}, {"score", word.correction->score}};
    if (!word.no_sign.empty()) item["no_sign"] = word.no_sign;
    list.push_back(std::move(item));
  }
  return list.dump(2) + '\n';
}

std::string list_once(const std::vector<std::string>& characters) {
  std::set<std::string> seen;
  std::string list;
  for (const std::string& character : characters) {
    if (seen.insert(character).second) list += (list.empty() ? "" : " ") + character;
  }
  return list;
}

}  // namespace arsl
