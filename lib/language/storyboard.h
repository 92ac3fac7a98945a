// The pictures that show a text, in reading order: what the strip, the animation and the page all draw.
#pragma once

#include <opencv2/core/mat.hpp>

#include "data/dataset.h"
#include "language/text_to_signs.h"

namespace arsl {

struct Storyboard {
  struct Sign {
    std::string name;  // a letter, a dictionary word, or a character that has no sign
    cv::Mat picture;   // empty if there is none; signs of one name share their pixels
  };

  // One word. A phrase that has to be spelled is a panel for each of its words.
  struct Panel {
    std::string text;
    std::string mistyped;  // what was typed, if `text` corrects it
    std::vector<Sign> signs;
    bool left_to_right = false;  // as a number is, even in Arabic

    // The text, or "typo ← text".
    std::string caption() const { return mistyped.empty() ? text : mistyped + " ← " + text; }
  };

  std::vector<Panel> panels;
  std::vector<std::string> credits;  // of the datasets that gave a picture

  // The names of the signs that have no picture, in order.
  std::vector<std::string> missing() const;
};

// A letter's picture comes from the first class with that letter, and a word's from the first that is named
// by its label or by the word. A word that has none is spelled. Finding no picture at all is an InputError.
Storyboard make_storyboard(const std::vector<SignedWord>& words, const std::vector<Dataset>& datasets);

}  // namespace arsl
