#include "language/real_words.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "language/arabic.h"

namespace arsl {
namespace {

using Text = std::u32string;
using View = std::u32string_view;
using Texts = std::vector<Text>;

// The tables below are spaced lists of keys, so ة is ه, and every hamza but that on an alef is ء.
Texts listed(View list) {
  Texts texts;
  for (const auto piece : std::views::split(list, U' ')) texts.emplace_back(piece.begin(), piece.end());
  return texts;
}

// Every way to take at most one piece from each slot, in order.
Texts combinations(std::initializer_list<View> slots) {
  Texts all{U""};
  for (const View slot : slots) {
    const Texts before = all;
    for (const Text& piece : listed(slot)) {
      for (const Text& start : before) all.push_back(start + piece);
    }
  }
  return all;
}

// Those, each followed by one of `last`.
Texts followed(std::initializer_list<View> slots, View last) {
  Texts all;
  for (const Text& start : combinations(slots)) {
    for (const Text& piece : listed(last)) all.push_back(start + piece);
  }
  return all;
}

Texts joined(Texts first, const Texts& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

constexpr View owners = U"ي ك ه ها نا كم هم هن كن كما هما";
constexpr View objects = U"ني ك ه ها نا كم هم هن كما هما";

struct Affixes {
  Texts prefixes;
  Texts endings;
};

const Affixes& noun_affixes() {
  static const Affixes affixes{
      combinations({U"و ف", U"ب ل ك ال بال كال لل"}),
      joined(combinations({U"ي", U"ا ه ات ان ين ون و تان تين"}), combinations({U"ي و", U"ات", owners}))};
  return affixes;
}

// The alef is that of أفعل.
const Affixes& past_affixes() {
  static const Affixes affixes{combinations({U"و ف", U"ل", U"ا"}),
                               combinations({U"ت نا وا و تم ا ي", objects})};
  return affixes;
}

// ب, ح and ه mark tenses in the dialects, where they may swallow the alef of "I".
const Affixes& first_person_affixes() {
  static const Affixes affixes{joined(followed({U"و ف", U"س ل ب ح ه"}, U"ا ن"), followed({U"و ف"}, U"ب ح ه")),
                               combinations({objects})};
  return affixes;
}

// The alef is that of the imperative.
const Affixes& other_persons_affixes() {
  static const Affixes affixes{joined(followed({U"و ف", U"س ل ب ح ه"}, U"ي ت"), followed({U"و ف"}, U"ا")),
                               combinations({U"وا و ا ي ون ان ين", objects})};
  return affixes;
}

// ف, ع and ل stand for a root's three letters, as in grammars.
struct Patterns {
  View nouns;
  View verbs;
};

constexpr View derived_verbs = U"فاعل تفعل تفاعل افتعل";
constexpr Patterns of_any_root{
    U"فعل فاعل فعيل فعول فعال مفعل مفعول مفاعل تفعيل افعل افعال فواعل فعاءل فعلاء فعلان", U"فعل"};
constexpr Patterns of_weak_start{U"", U"عل"};                                                  // وصل, يصل
constexpr Patterns of_weak_middle{U"فال فيل فاءل فيال مفال مفيل افاله فيلان", U"فال فيل فل"};  // قول, قال
constexpr Patterns of_weak_end{U"فعا فعي فعاء فاعي مفعي افعاء تفعيه", U"فعا فعي فع فاعي"};     // دعو, دعاء
constexpr Patterns of_doubled_end{U"فع فاع مفع", U"فع"};                                       // مدد, مد

Texts stems_of(View patterns, const Text& root) {
  Texts stems = listed(patterns);
  for (Text& stem : stems) {
    for (char32_t& letter : stem) {
      if (const size_t place = View(U"فعل").find(letter); place != View::npos) letter = root[place];
    }
  }
  return stems;
}

// The seat of a hamza changes with the vowels around it.
Text without_seats(View key) {
  Text text(key);
  std::ranges::replace_if(text, [](char32_t letter) { return letter == U'ئ' || letter == U'ؤ'; }, U'ء');
  return text;
}

// Whether the word is a prefix, a stem of two letters or more that `accept` takes, and an ending.
template <typename Accept>
bool any_stem(View word, const Affixes& affixes, Accept accept) {
  for (const Text& prefix : affixes.prefixes) {
    if (!word.starts_with(prefix)) continue;
    const View rest = word.substr(prefix.size());
    for (const Text& ending : affixes.endings) {
      if (rest.size() >= ending.size() + 2 && rest.ends_with(ending) &&
          accept(Text(rest.substr(0, rest.size() - ending.size())), ending)) {
        return true;
      }
    }
  }
  return false;
}

Text without_last(const Text& text) { return text.substr(0, text.size() - 1); }

// That of a past tense which starts with a helping alef: اجتمع gives اجتماع.
Text verbal_noun(const Text& past) {
  const Text start = without_last(past);
  if (past.back() == U'ي' || past.back() == U'ا') return start + U"اء";
  if (start.back() != U'ا') return start + U'ا' + past.back();
  if (past.starts_with(U"است")) return past + U'ه';
  return without_last(start) + U"يا" + past.back();
}

}  // namespace

RealWords::RealWords(const std::filesystem::path& list) {
  std::string section;
  for (const std::string& line : split(read_text(list), '\n')) {
    if (line.starts_with('[')) section = line;
    if (line.starts_with('[') || line.starts_with('#')) continue;
    for (const Word& word : split_words(line)) {
      const Text key = without_seats(key_of(word.spelling.letters));
      if (section == "[roots]" && key.size() == 3) {
        add_root(key);
      } else if (section == "[verbs]" && key.size() > 2) {
        add_verb(key, word.spelling.letters[0] == U'ا');
      } else if (section == "[words]") {
        nouns_.insert(key);
        if (key.size() == 4) nouns_.insert(key.substr(0, 2) + U'ا' + key.substr(2));  // فندق, فنادق
      } else {
        reject("{}: '{}' does not fit under '{}'", list.string(), word.text, section);
      }
    }
  }
}

void RealWords::add_root(const Text& root) {
  // An alef in a root is a hamza, which is written on one in some patterns only.
  Texts spellings{root};
  if (const size_t hamza = root.find_first_of(U"اء"); hamza != Text::npos) {
    spellings.emplace_back(root)[hamza] = root[hamza] == U'ا' ? U'ء' : U'ا';
  }
  const auto add = [&](const Patterns& patterns) {
    for (const Text& spelling : spellings) {
      for (Text& noun : stems_of(patterns.nouns, spelling)) nouns_.insert(std::move(noun));
      for (const Text& verb : stems_of(patterns.verbs, spelling)) add_tenses(verb, verb);
    }
  };
  const auto is_weak = [](char32_t letter) { return letter == U'و' || letter == U'ي'; };
  add(of_any_root);
  if (root[0] == U'و') add(of_weak_start);
  if (is_weak(root[1]) && !is_weak(root[2])) add(of_weak_middle);
  if (is_weak(root[2])) add(of_weak_end);
  if (root[1] == root[2]) add(of_doubled_end);
  if (is_weak(root[1]) || root[1] == root[2]) return;  // their derived verbs are irregular, and listed
  for (const Text& verb : stems_of(derived_verbs, root)) add_verb(verb, verb[0] == U'ا');
}

void RealWords::add_verb(const Text& past, bool drops_alef) {
  const size_t last_but_one = past.size() - 2;
  const bool is_hollow = drops_alef && past[last_but_one] == U'ا';
  Text present = past;
  if (is_hollow && past.starts_with(U"است")) present[last_but_one] = U'ي';  // استفاد, يستفيد
  if (drops_alef) present.erase(0, 1);
  add_tenses(past, present);
  if (is_hollow) pasts_.insert(Text(past).erase(last_but_one, 1));                 // اختار, اخترت
  if (past.back() == U'ي') add_tenses(without_last(past), without_last(present));  // اشترى, اشترت
  nouns_.insert(U'م' + present);
  nouns_.insert(drops_alef ? verbal_noun(past) : past);
  const bool is_doubled = drops_alef && past.size() == (past.starts_with(U"است") ? 5 : 4);
  if (is_doubled) nouns_.insert(past + U'ا' + past.back());  // استقل, استقلال
}

void RealWords::add_tenses(const Text& past, const Text& present) {
  pasts_.insert(past);
  presents_.insert(present);
}

void RealWords::add_family(View key) {
  constexpr size_t shortest_stem = 3;
  const Text word = without_seats(key);
  nouns_.insert(word);
  any_stem(word, {{U"", U"ال"}, noun_affixes().endings}, [&](const Text& stem, const Text& /*ending*/) {
    if (stem.size() >= shortest_stem) nouns_.insert(stem);
    return false;
  });
  if (word.size() > shortest_stem && View(U"ايتن").find(word[0]) != View::npos)
    presents_.insert(word.substr(1));
}

bool RealWords::contains(View key) const {
  const Text word = without_seats(key);
  const bool doubles_a_vowel = word.find(U"اا") != Text::npos || word.ends_with(U"يي");
  if (doubles_a_vowel) return nouns_.contains(word);
  const auto is_noun = [&](const Text& stem, const Text& ending) {
    if (nouns_.contains(stem)) return true;
    // Before an ending, ة is dropped or becomes ت.
    if (ending.empty() || stem.ends_with(U"تت")) return false;
    const Text start = without_last(stem);
    return nouns_.contains(stem + U'ه') ||
           (stem.back() == U'ت' && (nouns_.contains(start) || nouns_.contains(start + U'ه')));
  };
  const auto is_in = [](const std::unordered_set<Text>& stems) {
    return [&stems](const Text& stem, const Text& /*ending*/) { return stems.contains(stem); };
  };
  return any_stem(word, noun_affixes(), is_noun) || any_stem(word, past_affixes(), is_in(pasts_)) ||
         any_stem(word, first_person_affixes(), is_in(presents_)) ||
         any_stem(word, other_persons_affixes(), is_in(presents_));
}

}  // namespace arsl
