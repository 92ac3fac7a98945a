// The datasets that arsl knows by name, each described by a card in datasets/.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/files.h"

namespace arsl {

struct Card {
  struct Label {
    std::string letter;
    size_t pictures = 0;
  };

  std::string name;
  std::string credit;
  std::string licence;
  std::string note;
  std::string
      url;  // of the archive, or of a Mendeley Data listing if `listed_file` is set; empty for the demo
  std::string sha256;
  std::string listed_file;
  std::map<std::string, Label> classes;
  std::vector<std::string> class_order;  // as the card lists them, which is how label files number them
  bool has_boxes = false;
  std::string signer_pattern;  // its first group finds the signer in a picture's name

  bool is_drawn() const { return url.empty(); }
};

std::vector<std::string> card_names();
bool has_card(const std::string& name);

// An unknown name is an InputError.
Card find_card(const std::string& name);

// Where the dataset is, or will be once it is fetched. The demo is drawn if it is not there.
fs::path folder_of(const Card& card);
bool is_fetched(const Card& card);

// Downloads, checks and unpacks the dataset, unless it is there. A failure is a DownloadError with the
// remedy.
void fetch_dataset(const Card& card);
void fetch_dataset(const std::string& name);

}  // namespace arsl
