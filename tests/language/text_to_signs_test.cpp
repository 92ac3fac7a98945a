#include "language/text_to_signs.h"

#include <fmt/ranges.h>

#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/folders.h"
#include "core/random.h"
#include "core/text.h"
#include "language/matcher.h"
#include "support/support.h"

namespace arsl {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const Dictionary& shipped() {
  static const Dictionary dictionary({shipped_dictionary()});
  return dictionary;
}

// Dictionary words in brackets, with a star if corrected, and letters joined by dashes.
std::string shown(std::string_view text, const Dictionary& dictionary = shipped(), double threshold = 0.8) {
  std::vector<std::string> words;
  for (const SignedWord& word : text_to_signs(text, dictionary, threshold)) {
    words.push_back(word.entry ? fmt::format("[{}]{}", word.entry->word, word.correction ? "*" : "")
                               : fmt::to_string(fmt::join(word.signs, "-")));
  }
  return fmt::to_string(fmt::join(words, " "));
}

// The words of the text that are shown as a dictionary sign.
std::vector<std::string> found_in(std::string_view text, const Dictionary& dictionary = shipped()) {
  std::vector<std::string> found;
  for (const SignedWord& word : text_to_signs(text, dictionary)) {
    if (word.entry) found.push_back(word.text);
  }
  return found;
}

std::set<std::u32string> keys_listed_in(const fs::path& file) {
  std::set<std::u32string> keys;
  for (const std::string& line : split(read_text(file), '\n')) {
    if (line.starts_with('#') || line.starts_with('[')) continue;
    for (const Word& word : split_words(line)) keys.insert(key_of(word.spelling.letters));
  }
  return keys;
}

std::set<std::u32string> one_typo_from(const std::u32string& key) {
  std::set<std::u32string> typos;
  for (size_t at = 0; at <= key.size(); ++at) {
    const std::u32string start = key.substr(0, at);
    for (const char32_t letter : std::u32string_view(U"ابتثجحخدذرزسشصضطظعغفقكلمنهوي")) {
      typos.insert(start + letter + key.substr(at));
      if (at < key.size()) typos.insert(start + letter + key.substr(at + 1));
    }
    if (at < key.size()) typos.insert(start + key.substr(at + 1));
    if (at + 1 < key.size()) typos.insert(start + key[at + 1] + key[at] + key.substr(at + 2));
  }
  typos.erase(key);
  return typos;
}

TEST(TextToSigns, FindsThePapersWordsAndSynonyms) {
  EXPECT_EQ(shown("بَناء مُمتاز جيد كَيف ميكانيكي رئيس رضى مُدرس مُترجِم جيد جداً ساعاتي ما ماذا مَتى مَن"),
            "[بناء] [ممتاز] [جيد] [كيف] [ميكانيكي] [رئيس] [رضى] [مدرس] [مترجم] [جيد جداً] [ساعاتي] [ما] [ما] "
            "[متى] [من]");
  EXPECT_EQ(shown("نعم ايوه تمام موافق حاضر"), "[نعم] [نعم] [نعم] [نعم] [نعم]");
}

TEST(TextToSigns, FindsThemFullyVowelled) {
  EXPECT_EQ(shown("بَنَّاءٌ مُمْتَازٌ جَيِّدٌ كَيْفَ مِيكَانِيكِيٌّ رَئِيسُ رِضًى مُدَرِّسٍ مُتَرْجِمٌ جَيِّدٌ جِدًّا سَاعَاتِيّ مَاذَا مَتَى مَنْ نَعَمْ أَيْوَه"),
            "[بناء] [ممتاز] [جيد] [كيف] [ميكانيكي] [رئيس] [رضى] [مدرس] [مترجم] [جيد جداً] [ساعاتي] [ما] [متى] "
            "[من] [نعم] [نعم]");
}

TEST(TextToSigns, FindsEveryFormThroughTatweelInvisibleMarksAndOtherKeyboards) {
  const Matcher matcher(shipped(), 1);
  const std::map<char32_t, std::u32string> others{{U'ا', U"أإآٱ"}, {U'ي', U"ىی"}, {U'ك', U"ک"}, {U'ه', U"ة"}};
  const std::u32string_view fillers = U"\u0640\u200C\u200D\u200F\u061C\uFEFF\u064C";
  Random random(0);
  for (const Dictionary::Form& form : shipped().forms()) {
    for (int round = 0; round < 20; ++round) {
      std::u32string typed;
      for (const char32_t letter : form.key) {
        const std::u32string choices = letter + (others.contains(letter) ? others.at(letter) : U"");
        typed += choices[random.below(choices.size())];
        if (random.chance(0.5)) typed += fillers[random.below(fillers.size())];
      }
      const auto match = matcher.find(spelling_of(to_utf8(typed)));
      EXPECT_TRUE(match && match->form == &form) << to_utf8(typed);
    }
  }
  EXPECT_EQ(shown("\uFEE3\uFEE4\uFE98\uFE8E\uFEAF ري\u0654يس"), "[ممتاز] [رئيس]");
}

TEST(TextToSigns, CorrectsTheSeatOfAHamzaInShortWordsToo) {
  EXPECT_EQ(shown("رءيس رؤيس رأيس رييس بنائ"), "[رئيس]* [رئيس]* [رئيس]* [رئيس]* [بناء]*");
  EXPECT_THAT(found_in("رايس بناي بنات"), IsEmpty());
}

TEST(TextToSigns, TypedDiacriticsTellHomographsApart) {
  EXPECT_EQ(shown("مَن مِن من"), "[من] م-ن [من]");
  EXPECT_THAT(found_in("بِناء نِعَم مُتَرْجَم كَيَّفَ رَضِيَ جِيد"), IsEmpty());
}

TEST(TextToSigns, TakesTheLongestPhraseButNeverAcrossPunctuation) {
  EXPECT_EQ(shown("جيد  جدا جيد"), "[جيد جداً] [جيد]");
  EXPECT_EQ(shown("جيد، جدا"), "[جيد] ج-د-أ");
  EXPECT_EQ(shown("جيد غدا جديد جدا و ممتاز"), "[جيد] غ-د-أ ج-د-ي-د ج-د-أ و [ممتاز]");
}

TEST(TextToSigns, CorrectsOneTypoOfEachKind) {
  EXPECT_EQ(shown("ممتاظ ممتز ممتازز مماتز"), "[ممتاز]* [ممتاز]* [ممتاز]* [ممتاز]*");
  EXPECT_EQ(shown("مترجن ميكانكي ساعااتي موافك"), "[مترجم]* [ميكانيكي]* [ساعاتي]* [نعم]*");
  EXPECT_EQ(shown("جيد جدن جيدجدا جيذ جدا"), "[جيد جداً]* [جيد جداً]* [جيد جداً]*");
  EXPECT_THAT(found_in("مدرص حاظر ممطاظ ممتاx"), IsEmpty());  // too short, too far, not a word
  EXPECT_EQ(shown("ممتاظ", shipped(), 1), "م-م-ت-أ-ظ");
  EXPECT_EQ(shown("ميكنكي", shipped(), 0.7), "[ميكانيكي]*");
}

TEST(TextToSigns, CorrectsEveryTypoThatMakesNoWord) {
  const Matcher matcher(shipped(), default_match_threshold);
  RealWords real(shipped_folder() / "datasets/common-words.txt");
  for (const Dictionary::Form& form : shipped().forms()) real.add_family(form.key);
  for (const Dictionary::Form& form : shipped().forms()) {
    if (form.key.size() < 5) continue;
    const std::set<std::u32string> typos = one_typo_from(form.key);
    const bool is_phrase = form.key.find(U' ') != std::u32string::npos;
    size_t corrected = 0;
    for (const std::u32string& typo : typos) {
      const auto match = matcher.find(spelling_of(to_utf8(typo)));
      corrected += match && match->form == &form ? 1 : 0;
      if (!is_phrase) {
        EXPECT_NE(match.has_value(), real.contains(typo)) << to_utf8(typo);
      }
    }
    std::cout << fmt::format("{}: {} of {} corrected\n", to_utf8(form.key), corrected, typos.size());
    // The rest make real words, as two in five do in a phrase of two short ones.
    EXPECT_GT(corrected, typos.size() * (is_phrase ? 0.55 : 0.7)) << form.text;
  }
}

TEST(TextToSigns, TurnsNoneOf200OtherWordsIntoASign) {
  const auto others = keys_listed_in(shipped_folder() / "tests/language/other_words.txt");
  const auto listed = keys_listed_in(shipped_folder() / "datasets/common-words.txt");
  EXPECT_EQ(others.size(), 200);
  std::string text = "نجم ";
  for (const std::u32string& key : others) {
    EXPECT_FALSE(listed.contains(key)) << to_utf8(key);
    text += to_utf8(key) + ' ';
  }
  EXPECT_THAT(found_in(text), IsEmpty());
}

TEST(TextToSigns, ProtectsTheNeighboursOfWordsThatUsersAdd) {
  const Scratch scratch;
  const Dictionary own(
      {scratch.write("own.csv", "word\nسيارة\nمدرسة\nيستطيع\nسنغافوري\nاستقبال\nغرفة 101\n")});
  EXPECT_THAT(found_in("سفارة ستارة طيارة سياسة سيارات بسيارة مدرعة مدرس مدرسك تستطيع استقلال "
                       "سنغافورة وسنغافوري السنغافوري سنغافوريون غرفة 102",
                       own),
              IsEmpty());
  EXPECT_EQ(shown("سيارظ يستطيغ سنغفوري غرفة ١٠١", own), "[سيارة]* [يستطيع]* [سنغافوري]* [غرفة 101]");
}

TEST(TextToSigns, SpellsATypoThatFitsTwoWords) {
  const Scratch scratch;
  const Dictionary own({scratch.write("own.csv", "word\nسيارة\nطيارة\n")});
  EXPECT_THAT(found_in("ظيارة", own), IsEmpty());
}

TEST(Fingerspelling, FollowsTheTextAsTyped) {
  EXPECT_EQ(shown("السلام مدرسة هيئة وجه"), "ال-س-لا-م م-د-ر-س-ة ه-ي-ئ-ة و-ج-ه");
  EXPECT_EQ(shown("قال ألم لأن إلى آمن سؤال"), "ق-أ-ل أ-ل-م ل-أ-ن أ-ل-ي أ-م-ن س-و-أ-ل");
  EXPECT_EQ(shown("\uFEFB لَـا اَلْعِلْم \uFDF2 کی"), "لا لا ال-ع-ل-م ال-ل-ه ك-ي");
  EXPECT_EQ(shown("19م ٤۵"), "١-٩ م ٤-٥");
}

TEST(Fingerspelling, ReportsWhatHasNoSignAndDropsNoWord) {
  const auto words = text_to_signs("«ماء» ok نعم😀 3.5؟", shipped());
  ASSERT_EQ(words.size(), 5);
  EXPECT_THAT(words[0].no_sign, ElementsAre("ء", "«", "»"));
  EXPECT_THAT(words[1].no_sign, ElementsAre("o", "k"));
  EXPECT_THAT(words[2].signs, ElementsAre("نعم"));
  EXPECT_THAT(words[3].no_sign, ElementsAre("😀"));
  EXPECT_THAT(words[4].signs, ElementsAre("٣", "٥"));
  EXPECT_THAT(words[4].no_sign, ElementsAre(".", "؟"));
}

TEST(TextToSigns, KeepsAllTheWordsOfAnyTextInOrder) {
  const std::vector<std::string> pieces{"جيد", "جدا", "جدن", "ممتاظ", "مِن", "x", "7", "ء", "+", "و", "لا"};
  Random random(1);
  std::string text = "نعم";
  for (int i = 0; i < 3000; ++i) text += ' ' + pieces[random.below(pieces.size())];
  std::vector<std::string> kept;
  for (const SignedWord& word : text_to_signs(text, shipped())) kept.push_back(word.text);
  EXPECT_EQ(fmt::to_string(fmt::join(kept, " ")), text);
}

TEST(TextToSigns, RefusesWhatIsNotArabicText) {
  const auto signing = [](const std::string& text) { return [text] { text_to_signs(text, shipped()); }; };
  for (const char* text : {"", " \r\n", "\uFEFF", "؟!", "ـَ"}) EXPECT_THAT(signing(text), rejects("empty"));
  for (const char* text : {"hello", "room 5", "привет"})
    EXPECT_THAT(signing(text), rejects("no Arabic letters"));
  EXPECT_THAT(signing("😀"), rejects("nothing in the text has a sign"));
  EXPECT_THAT(signing("\xE4\xDA\xE3"), rejects("not UTF-8"));
  EXPECT_THAT(signing({"F\x06 \0", 4}), rejects("not UTF-8"));
  EXPECT_THAT(signing(std::string(max_text_size + 1, '1')), rejects("over 1 MiB"));
  EXPECT_EQ(shown("\uFEFFجيد\r\nجدا\r\n"), "[جيد جداً]");
}

TEST(TextToSigns, BothFormatsShowCorrections) {
  const auto words = text_to_signs("موافك ماء", shipped());
  EXPECT_EQ(format_signs(words),
            "موافك\tword\tنعم\tcorrected to موافق (0.80)\nماء\tspelled\tم أ\tno sign for ء\n");
  EXPECT_EQ(nlohmann::json::parse(format_signs_json(words)), nlohmann::json::parse(R"([
    {"text": "موافك", "kind": "word", "signs": ["نعم"], "label": "yes", "correction": {"to": "موافق", "score": 0.8}},
    {"text": "ماء", "kind": "spelled", "signs": ["م", "أ"], "no_sign": ["ء"]}])"));
}

TEST(TypoDistance, GivesTheTextbookValues) {
  EXPECT_EQ(typo_distance(U"kitten", U"sitting"), 3);
  EXPECT_EQ(typo_distance(U"", U"abc"), 3);
  EXPECT_EQ(typo_distance(U"ab", U"ba"), 1);
  EXPECT_EQ(typo_distance(U"ca", U"abc"), 3);
}

class UserDictionary : public testing::Test {
 protected:
  Dictionary with(std::string_view text) const {
    return Dictionary({shipped_dictionary(), scratch.write("own.csv", text)});
  }
  auto reading(const std::string& text) const {
    return [this, text] { with(text); };
  }

  Scratch scratch;
};

TEST_F(UserDictionary, AddsWordsAndSynonymsAndChangesLabels) {
  const Dictionary own =
      with("word,synonyms,label\nصباح الخير,,morning\nمدرس,معلم,7\nمدرس,أستاذ,\nحسنا/ok,,\n");
  EXPECT_EQ(shown("صباح الخير معلم استاذ نعم ok", own), "[صباح الخير] [مدرس] [مدرس] [نعم] [حسنا]");
  EXPECT_EQ(text_to_signs("معلم", own)[0].entry->label, "7");
}

TEST_F(UserDictionary, IsReadAsSpreadsheetsSaveIt) {
  for (const char* text : {"\uFEFFLabel ;Word;Synonyms;Notes\r\n\r\nthanks;شكرا;\"مشكور; تسلم\";x\r\n;;;\r\n",
                           "word\tsynonym 1\tsynonym 2\n\u200Fشكرا\u00A0\tمشكور\tتسلم",
                           "word,synonyms\nشكرا,\"مشكور\nتسلم،\"\n"}) {
    EXPECT_EQ(shown("شكرا مشكور تسلم", with(text)), "[شكرا] [شكرا] [شكرا]") << text;
  }
}

TEST_F(UserDictionary, HoldsHomographsAndNeverGuessesBetweenThem) {
  const Dictionary own = with("word\nمِن\nعلى\nعلي\nدَرَس\nدَرَّس\n");
  EXPECT_EQ(shown("مِن مَن من على علي دَرَس دَرَّس درس", own), "[مِن] [مَن] م-ن [على] [علي] [دَرَس] [دَرَّس] د-ر-س");
}

TEST_F(UserDictionary, NamesEachFaultByLine) {
  EXPECT_THAT(reading("word\nباب\nحاضر\n"), rejects("own.csv:3: 'حاضر' already stands for 'نَعَم' at "));
  EXPECT_THAT(reading("word,synonyms\nباب,مدخل\nبوابة,مدخل\n"), rejects("own.csv:2; remove one"));
  EXPECT_THAT(reading("word,label\nباب,door\nباب,gate\n"), rejects("but 'door' at line 2"));
  EXPECT_THAT(reading("word,label\n,door\n"), rejects("own.csv:2: the row has no word"));
  EXPECT_THAT(reading("word,label\n???,door\n"), rejects("save the file as CSV UTF-8"));
  EXPECT_THAT(reading("word,synonims,label\nباب,,\n"), rejects("must name the columns"));
  EXPECT_THAT(reading("باب,مدخل,door\n"), rejects("must name the columns"));
  EXPECT_THAT(reading("word\n" + std::string(101, 'a')), rejects("100 letters at most"));
  EXPECT_THAT(reading(std::string(5 << 20, '\n')), rejects("over 4 MiB"));
}

}  // namespace
}  // namespace arsl
