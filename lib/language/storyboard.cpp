#include "language/storyboard.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "core/error.h"
#include "data/spelling.h"
#include "language/typical_picture.h"

namespace arsl {
namespace {

using ClassTest = std::function<bool(const Class&)>;

// Chooses each sign's picture once, when it is first asked for.
class SignPictures {
 public:
  explicit SignPictures(const std::vector<Dataset>& datasets) : datasets_(datasets) {}

  // A dataset may call the first sign ا where another has أ.
  cv::Mat of_letter(const std::string& letter) {
    return picture(
        "letter " + letter, [&](const Class& each) { return each.letter == letter; },
        [&](const Class& each) {
          const auto signs = fingerspell(spelling_of(each.letter).letters);
          return signs.size() == 1 && signs[0].text == letter;
        });
  }

  cv::Mat of_word(const Dictionary::Entry& entry) {
    return picture(
        "word " + entry.word,
        [&](const Class& each) {
          return !entry.label.empty() && bare_name(each.name) == bare_name(entry.label);
        },
        [&](const Class& each) {
          const Spelling name = spelling_of(each.name);
          const Spelling word = spelling_of(entry.word);
          return name.letters == word.letters && !diacritics_conflict(name, word);
        });
  }

  const std::set<const Dataset*>& used() const { return used_; }

 private:
  cv::Mat picture(const std::string& sign, const ClassTest& is_it, const ClassTest& will_do) {
    const auto [known, is_new] = chosen_.try_emplace(sign);
    for (size_t i = 0; is_new && i < datasets_.size() && known->second.empty(); ++i) {
      known->second = picture_in(datasets_[i], is_it);
      if (known->second.empty()) known->second = picture_in(datasets_[i], will_do);
    }
    return known->second;
  }

  cv::Mat picture_in(const Dataset& dataset, const ClassTest& is_wanted) {
    const auto label = std::ranges::find_if(dataset.classes, is_wanted) - dataset.classes.begin();
    std::vector<std::string> files;
    for (const Sample& sample : dataset.samples) {
      if (sample.label == label) files.push_back(sample.file);
    }
    if (files.empty()) return {};
    used_.insert(&dataset);
    return typical_picture(files);
  }

  const std::vector<Dataset>& datasets_;
  std::map<std::string, cv::Mat> chosen_;
  std::set<const Dataset*> used_;
};

std::vector<Storyboard::Panel> panels_of(const SignedWord& word, SignPictures& pictures) {
  const std::string& text = word.correction ? word.correction->to : word.text;
  std::vector<Storyboard::Panel> panels;
  if (const cv::Mat picture = word.entry ? pictures.of_word(*word.entry) : cv::Mat(); !picture.empty()) {
    panels.push_back({.text = text, .signs = {{word.entry->word, picture}}});
  } else {
    for (const Word& part : split_words(text)) {
      panels.push_back({.text = part.text,
                        .left_to_right = std::ranges::none_of(part.spelling.letters, is_arabic_letter)});
      for (const SpelledLetter& letter : fingerspell(part.spelling.letters)) {
        panels.back().signs.push_back(
            {letter.text, letter.has_sign ? pictures.of_letter(letter.text) : cv::Mat()});
      }
    }
  }
  if (word.correction) panels[0].mistyped = word.text;
  return panels;
}

std::string credit_of(const Dataset& dataset) {
  const size_t start = dataset.note.find("Credit:");
  return start == std::string::npos ? dataset.name + '.' : dataset.name + ". " + dataset.note.substr(start);
}

}  // namespace

std::vector<std::string> Storyboard::missing() const {
  std::vector<std::string> names;
  for (const Panel& panel : panels) {
    for (const Sign& sign : panel.signs) {
      if (sign.picture.empty()) names.push_back(sign.name);
    }
  }
  return names;
}

Storyboard make_storyboard(const std::vector<SignedWord>& words, const std::vector<Dataset>& datasets) {
  SignPictures pictures(datasets);
  Storyboard board;
  for (const SignedWord& word : words)
    std::ranges::move(panels_of(word, pictures), std::back_inserter(board.panels));
  if (pictures.used().empty()) {
    reject(
        "no dataset that was named has a picture for any of {}; letters come from arsl2018 or from classes "
        "named by their letter, and digits from the dataset digits",
        list_once(board.missing()));
  }
  for (const Dataset* dataset : pictures.used()) board.credits.push_back(credit_of(*dataset));
  return board;
}

}  // namespace arsl
