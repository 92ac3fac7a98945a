#include <algorithm>
#include <memory>

#include "commands.h"
#include "core/progress.h"
#include "core/text.h"
#include "data/cards.h"
#include "fetch/weights.h"

namespace arsl {
namespace {

void reject_unknown(const std::vector<std::string>& names) {
  std::vector<std::string> known = card_names();
  for (const Backbone& backbone : backbones()) known.push_back(backbone.name);
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) != known.end()) continue;
    reject("'{}' is neither a dataset nor a backbone; did you mean '{}'?", name, nearest_name(name, known));
  }
}

fs::path fetch(const std::string& name) {
  if (!has_card(name)) return find_weights(find_backbone(name), "pretrained").path;
  const Card card = find_card(name);
  fetch_dataset(card);
  notice(fmt::format("{}: {}. Licence: {}.", name, card.credit, card.licence));
  return folder_of(card);
}

}  // namespace

void define_fetch(CLI::App& command) {
  const auto names = std::make_shared<std::vector<std::string>>();
  command.add_option("NAME", *names, "A dataset or a backbone")->required();
  // Read only for --help, so that a broken installation still reaches `arsl doctor`.
  command.footer([] { return fmt::format("Datasets: {}", fmt::join(card_names(), ", ")); });
  command.callback([names] {
    reject_unknown(*names);
    for (const std::string& name : *names) fmt::print("{}\n", fetch(name).string());
  });
}

}  // namespace arsl
