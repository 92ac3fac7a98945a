// How the names of classes and files are compared, so that every machine agrees.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "data/dataset.h"

namespace arsl {

// NFC, without invisible marks such as those of direction. Text that is not UTF-8 is an InputError.
std::string composed(std::string_view text);

// A folder's name or a label as the name of a class: composed and trimmed.
std::string class_name(std::string_view typed);

// What remains of a name without its case, spaces, ASCII punctuation and presentation forms.
std::string bare_name(std::string_view name);

// A path as a CSV may spell it, in the one form that is compared: composed, with forward slashes.
std::string comparable_path(std::string_view typed);

// Sorts as people do: 2 before 10, in ASCII or Arabic digits, whatever the case. No two names share a key
// unless they are the same once composed.
std::string natural_key(std::string_view name);

// Sorts by the numbers in the name and by nothing else.
std::string numbers_key(std::string_view name);

// The name itself if it is one Arabic letter or digit, or ال or لا, which have signs of their own; else
// empty.
std::string letter_named(const std::string& name);

// The part that a word such as "Training" or "val" means.
std::optional<Part> part_named(std::string_view word);

}  // namespace arsl
