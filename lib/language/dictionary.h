// The words that have a sign of their own, from CSV files with the columns word, synonyms and label.
#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

#include "language/arabic.h"

namespace arsl {

std::filesystem::path shipped_dictionary();

class Dictionary {
 public:
  struct Entry {
    std::string word;   // without vowels, unless another entry would then read the same
    std::string label;  // the class that holds its pictures; may be empty
  };

  // One way to write an entry: its word or a synonym.
  struct Form {
    std::string text;
    Spelling spelling;
    std::u32string key;
    size_t entry = 0;
    bool is_synonym = false;
    std::string place;  // file and line
  };

  // A row whose word is known adds synonyms to it, and one in a later file may change its label. Rows that
  // give one spelling two signs are an InputError that names both lines.
  explicit Dictionary(const std::vector<std::filesystem::path>& files);

  const std::vector<Entry>& entries() const { return entries_; }
  const std::vector<Form>& forms() const { return forms_; }

  // The forms that have the same key, and diacritics that do not rule them out.
  std::vector<const Form*> forms_like(const Spelling& typed) const;

 private:
  void add_file(const std::filesystem::path& file);
  size_t add_word(const std::string& text, const std::string& place);
  void add_synonym(const std::string& text, size_t entry, const std::string& place);
  void add_form(Form form);
  const Form* same_form(const Spelling& spelling) const;
  void drop_needless_vowels();

  std::vector<Entry> entries_;
  std::vector<Form> forms_;
  std::unordered_map<std::u32string, std::vector<size_t>> forms_by_key_;
};

}  // namespace arsl
