#include "language/dictionary.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/csv.h"
#include "core/error.h"
#include "core/files.h"
#include "core/folders.h"
#include "core/text.h"
#include "data/spelling.h"

namespace arsl {
namespace {

constexpr size_t max_file_size = 4 << 20;
constexpr size_t max_form_length = 100;

struct Columns {
  size_t word = 0;
  std::vector<size_t> synonyms;
  std::optional<size_t> label;
};

Columns columns_of(const CsvTable& table) {
  std::vector<size_t> words;
  std::vector<size_t> labels;
  Columns columns;
  bool has_others = false;
  for (size_t i = 0; i < table.header.size(); ++i) {
    const std::string name = bare_name(table.header[i]);
    if (name == "word" || name == "words") {
      words.push_back(i);
    } else if (name == "label" || name == "labels") {
      labels.push_back(i);
    } else if (name.starts_with("synonym")) {
      columns.synonyms.push_back(i);
    } else {
      has_others = has_others || !name.empty();
    }
  }
  // Beside a missing column, an unknown one is most likely that column misspelt.
  if (words.size() != 1 || labels.size() > 1 ||
      (has_others && (labels.empty() || columns.synonyms.empty()))) {
    reject("{}: the first row must name the columns word, synonyms and label, and reads: {}",
           table.file.string(), fmt::join(table.header, ", "));
  }
  columns.word = words[0];
  if (!labels.empty()) columns.label = labels[0];
  return columns;
}

void append_listed(std::vector<std::string>& texts, const std::string& cell) {
  std::string list = class_name(cell);
  for (const std::string_view separator : {"،", "؛", ";", "|", "/", "\n", "\r"}) {
    for (size_t at = list.find(separator); at != std::string::npos; at = list.find(separator, at)) {
      list.replace(at, separator.size(), separator.size(), ',');
    }
  }
  for (std::string& text : split(list, ',')) {
    if (!text.empty()) texts.push_back(std::move(text));
  }
}

Dictionary::Form form_of(const std::string& text, const std::string& place) {
  Spelling spelling = spelling_of(text);
  if (spelling.letters.empty()) {
    reject("{}: '{}' holds no word{}", place, text,
           text.starts_with('?') ? "; if it was Arabic, save the file as CSV UTF-8" : "");
  }
  if (spelling.letters.size() > max_form_length) {
    reject("{}: a word or phrase may have {} letters at most", place, max_form_length);
  }
  std::u32string key = key_of(spelling.letters);
  return {.text = text, .spelling = std::move(spelling), .key = std::move(key), .place = place};
}

[[noreturn]] void reject_clash(const Dictionary::Form& added, const Dictionary::Form& known,
                               const std::string& known_word) {
  reject(
      "{}: '{}' already stands for '{}' at {}; remove one, or give both the diacritics that tell them apart",
      added.place, added.text, known_word, known.place);
}

}  // namespace

fs::path shipped_dictionary() { return shipped_folder() / "datasets" / "dictionary.csv"; }

Dictionary::Dictionary(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) add_file(file);
  drop_needless_vowels();
}

std::vector<const Dictionary::Form*> Dictionary::forms_like(const Spelling& typed) const {
  std::vector<const Form*> found;
  const auto indices = forms_by_key_.find(key_of(typed.letters));
  if (indices == forms_by_key_.end()) return found;
  for (const size_t index : indices->second) {
    if (!diacritics_conflict(typed, forms_[index].spelling)) found.push_back(&forms_[index]);
  }
  return found;
}

void Dictionary::add_file(const fs::path& file) {
  if (File(file, File::Mode::read).size() > max_file_size) {
    reject("{} is over {} MiB, the limit for a dictionary", file.string(), max_file_size >> 20);
  }
  const CsvTable table = read_csv(file);
  const Columns columns = columns_of(table);
  std::map<size_t, int> labelled_at;
  for (size_t i = 0; i < table.rows.size(); ++i) {
    const CsvRow& row = table.rows[i];
    const std::string place = fmt::format("{}:{}", file.string(), table.lines[i]);
    std::vector<std::string> texts;
    append_listed(texts, row[columns.word]);
    if (texts.empty()) reject("{}: the row has no word", place);
    for (const size_t column : columns.synonyms) append_listed(texts, row[column]);
    const size_t entry = add_word(texts[0], place);
    for (size_t synonym = 1; synonym < texts.size(); ++synonym) add_synonym(texts[synonym], entry, place);

    const std::string label = columns.label ? class_name(row[*columns.label]) : "";
    if (label.empty()) continue;
    const auto [first, is_first] = labelled_at.emplace(entry, table.lines[i]);
    if (!is_first && label != entries_[entry].label) {
      reject("{}: '{}' has the label '{}' here, but '{}' at line {}", place, texts[0], label,
             entries_[entry].label, first->second);
    }
    entries_[entry].label = label;
  }
}

size_t Dictionary::add_word(const std::string& text, const std::string& place) {
  Form form = form_of(text, place);
  if (const Form* known = same_form(form.spelling)) {
    if (known->is_synonym) reject_clash(form, *known, entries_[known->entry].word);
    return known->entry;
  }
  form.entry = entries_.size();
  entries_.push_back({text});
  add_form(std::move(form));
  return entries_.size() - 1;
}

void Dictionary::add_synonym(const std::string& text, size_t entry, const std::string& place) {
  Form form = form_of(text, place);
  if (const Form* known = same_form(form.spelling)) {
    if (known->entry != entry) reject_clash(form, *known, entries_[known->entry].word);
    return;
  }
  form.entry = entry;
  form.is_synonym = true;
  add_form(std::move(form));
}

void Dictionary::add_form(Form form) {
  forms_by_key_[form.key].push_back(forms_.size());
  forms_.push_back(std::move(form));
}

// A form that no typing could tell from this one. على and علي share a key, but can be told apart.
const Dictionary::Form* Dictionary::same_form(const Spelling& spelling) const {
  for (const Form* form : forms_like(spelling)) {
    if (form->spelling.letters == spelling.letters && !diacritics_conflict(form->spelling, spelling))
      return form;
  }
  return nullptr;
}

void Dictionary::drop_needless_vowels() {
  std::map<std::string, std::vector<Entry*>> by_plain_word;
  for (Entry& entry : entries_) by_plain_word[without_vowels(entry.word)].push_back(&entry);
  for (const auto& [plain, alike] : by_plain_word) {
    if (alike.size() == 1) alike[0]->word = plain;
  }
}

}  // namespace arsl
