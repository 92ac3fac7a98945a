#include "data/cards.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/folders.h"
#include "core/text.h"
#include "data/sources.h"
#include "fetch/download.h"
#include "fetch/unpack.h"

namespace arsl {
namespace {

fs::path cards_folder() { return shipped_folder() / "datasets"; }

Card parse_card(const std::string& name, const YAML::Node& yaml) {
  const auto optional = [&](const char* key) { return yaml[key].as<std::string>(""); };
  Card card{.name = name,
            .credit = yaml["credit"].as<std::string>(),
            .licence = yaml["licence"].as<std::string>(),
            .note = optional("note"),
            .url = optional("url"),
            .sha256 = optional("sha256"),
            .listed_file = optional("listed_file"),
            .has_boxes = yaml["boxes"].as<bool>(false),
            .signer_pattern = optional("signer_pattern")};
  for (const auto& entry : yaml["classes"]) {
    card.class_order.push_back(entry.first.as<std::string>());
    card.classes[card.class_order.back()] = {entry.second["letter"].as<std::string>(),
                                             entry.second["pictures"].as<size_t>(0)};
  }
  return card;
}

struct Archive {
  std::string url;
  std::string sha256;
};

Archive archive_of(const Card& card) {
  if (card.listed_file.empty()) return {card.url, card.sha256};
  const std::string listing = http_get({.url = card.url});
  try {
    for (const nlohmann::json& file : nlohmann::json::parse(listing)) {
      if (file.at("filename") != card.listed_file) continue;
      const nlohmann::json& details = file.at("content_details");
      return {details.at("download_url"), details.at("sha256_hash")};
    }
  } catch (const nlohmann::json::exception& error) {
    throw DownloadError(fmt::format("{} is not a listing of files: {}", card.url, error.what()));
  }
  throw DownloadError(fmt::format("{} does not list {}", card.url, card.listed_file));
}

}  // namespace

std::vector<std::string> card_names() {
  std::vector<std::string> names;
  for (const fs::path& file : fs::directory_iterator(cards_folder())) {
    if (file.extension() == ".yaml") names.push_back(file.stem());
  }
  std::ranges::sort(names);
  return names;
}

bool has_card(const std::string& name) { return std::ranges::binary_search(card_names(), name); }

Card find_card(const std::string& name) {
  if (!has_card(name))
    reject("no dataset is named '{}'; the names are {}", name, fmt::join(card_names(), ", "));
  const fs::path file = cards_folder() / (name + ".yaml");
  try {
    return parse_card(name, YAML::Load(read_text(file)));
  } catch (const YAML::Exception& error) {
    reject("{} is not a dataset's card: {}", file.string(), error.what());
  }
}

fs::path folder_of(const Card& card) {
  if (!card.is_drawn()) return data_folder() / card.name;
  return card.has_boxes ? demo_boxes_folder() : demo_folder();
}

bool is_fetched(const Card& card) {
  const fs::path folder = folder_of(card);
  return fs::exists(folder) && !fs::is_empty(folder);
}

void fetch_dataset(const Card& card) {
  if (is_fetched(card)) return;
  const fs::path file = cache_folder() / "downloads" / (card.name + ".zip");
  const FileLock lock(data_folder() / ("." + card.name + ".lock"));
  if (is_fetched(card)) return;
  try {
    const Archive archive = archive_of(card);
    download(archive.url, file, {.hex = archive.sha256});
  } catch (const DownloadError& error) {
    throw DownloadError(fmt::format("{}; try again, or get {} another way and unpack it into {}",
                                    error.what(), card.name, folder_of(card).string()),
                        error.status());
  }
  unpack_archive(file, folder_of(card));
  fs::remove(file);
}

void fetch_dataset(const std::string& name) { fetch_dataset(find_card(name)); }

}  // namespace arsl
