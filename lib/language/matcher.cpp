#include "language/matcher.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>
#include <utility>

#include "core/folders.h"

namespace arsl {
namespace {

using Form = Dictionary::Form;
using View = std::u32string_view;

// Among shorter words, nearly every change of a letter gives another word.
constexpr size_t fewest_letters_to_correct = 5;

std::vector<View> words_of(View phrase) {
  std::vector<View> words;
  for (const auto word : std::views::split(phrase, U' ')) words.emplace_back(word.begin(), word.end());
  return words;
}

// One edit changes at most two bits of this, which rules out most forms at once.
uint64_t letter_set(View key) {
  uint64_t set = 0;
  for (const char32_t letter : key) set |= uint64_t{1} << (letter % 64);
  return set;
}

size_t most_edits(size_t length, double threshold) {
  return static_cast<size_t>((1 - threshold) * static_cast<double>(length) + 1e-9);
}

bool is_hamza(char32_t letter) { return View(U"ءأإؤئ").find(letter) != View::npos; }

// The best match, unless one for another entry is as good.
std::optional<Match> sole_best(const std::vector<Match>& matches) {
  if (matches.empty()) return std::nullopt;
  const Match best = std::ranges::max(matches, {}, &Match::score);
  const bool tied = std::ranges::any_of(matches, [&](const Match& other) {
    return other.score == best.score && other.form->entry != best.form->entry;
  });
  return tied ? std::nullopt : std::optional(best);
}

// Homographs are ranked by how much of each was typed: hamza, ة and ى, and a shadda.
std::optional<Match> choose_homograph(const Spelling& typed, const std::vector<const Form*>& forms) {
  std::vector<Match> ranked;
  for (const Form* form : forms) {
    const bool same_shaddas = std::ranges::equal(typed.diacritics, form->spelling.diacritics, {},
                                                 &Diacritics::shadda, &Diacritics::shadda);
    const bool has_vowels = std::ranges::any_of(typed.diacritics, &Diacritics::vowel);
    ranked.push_back(
        {form, (form->spelling.letters == typed.letters ? 2. : 0.) + (has_vowels && same_shaddas ? 1. : 0.)});
  }
  const std::optional<Match> best = sole_best(ranked);
  return best ? std::optional(Match{best->form}) : std::nullopt;
}

}  // namespace

size_t typo_distance(View from, View to) {
  std::vector<size_t> before(to.size() + 1);
  std::vector<size_t> above(to.size() + 1);
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= from.size(); ++i) {
    std::swap(before, above);
    std::swap(above, row);
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

Matcher::Matcher(const Dictionary& dictionary, double threshold)
    : dictionary_(dictionary), threshold_(threshold) {
  for (const Form& form : dictionary.forms()) {
    most_words_ = std::max(most_words_, words_of(form.key).size());
    letter_sets_.push_back(letter_set(form.key));
  }
}

const RealWords& Matcher::real_words() const {
  if (real_words_) return *real_words_;
  real_words_.emplace(shipped_folder() / "datasets" / "common-words.txt");
  for (const Form& form : dictionary_.forms()) {
    for (const View word : words_of(form.key)) real_words_->add_family(word);
  }
  return *real_words_;
}

std::optional<Match> Matcher::find(const Spelling& typed) const {
  if (const auto forms = dictionary_.forms_like(typed); !forms.empty()) return choose_homograph(typed, forms);
  if (threshold_ >= 1) return std::nullopt;
  const std::u32string key = key_of(typed.letters);
  const uint64_t letters = letter_set(key);
  std::vector<Match> matches;
  for (size_t i = 0; i < letter_sets_.size(); ++i) {
    const Form& form = dictionary_.forms()[i];
    const auto [shorter, longer] = std::minmax({key.size(), form.key.size()});
    const size_t edits = std::max<size_t>(most_edits(longer, threshold_), 1);
    if (longer - shorter > edits || std::cmp_greater(std::popcount(letters ^ letter_sets_[i]), 2 * edits))
      continue;
    if (const double score = score_as_typo(typed, key, form); score > 0) matches.push_back({&form, score});
  }
  return sole_best(matches);
}

// 0 if it is no typo of the form.
double Matcher::score_as_typo(const Spelling& typed, const std::u32string& key, const Form& form) const {
  const size_t distance = typo_distance(key, form.key);
  if (distance == 0) return 0;  // its diacritics made it another word
  const size_t longer = std::max(key.size(), form.key.size());
  const double score = 1 - static_cast<double>(distance) / static_cast<double>(longer);

  if (distance == 1 && key.size() == form.key.size()) {
    const size_t at = std::ranges::mismatch(key, form.key).in1 - key.begin();
    const std::u32string change{form.spelling.letters[at], typed.letters[at]};
    // A hamza on another seat leaves the consonants as they were, so it is corrected in short words too.
    if (std::ranges::all_of(change, is_hamza)) return diacritics_conflict(typed, form.spelling) ? 0 : score;
    if ((change == U"ئي" || change == U"ؤو") && changes_no_real_word(key, form.key)) return score;
  }
  const size_t letters = form.key.size() - std::ranges::count(form.key, U' ');
  const bool near = letters >= fewest_letters_to_correct && distance <= most_edits(longer, threshold_);
  return near && changes_no_real_word(key, form.key) ? score : 0;
}

bool Matcher::changes_no_real_word(View key, View wanted) const {
  const std::vector<View> typed_words = words_of(key);
  const std::vector<View> wanted_words = words_of(wanted);
  // A space may be missing, but a neighbouring word is never swallowed.
  if (typed_words.size() > wanted_words.size()) return false;
  bool changes_any = false;
  for (const View word : typed_words) {
    if (std::ranges::find(wanted_words, word) != wanted_words.end()) continue;
    if (!std::ranges::all_of(word, is_arabic_letter) || real_words().contains(word)) return false;
    changes_any = true;
  }
  return changes_any;
}

}  // namespace arsl
