#include <algorithm>

#include "core/folders.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "core/text.h"
#include "data/cards.h"
#include "data/sources.h"
#include "data/spelling.h"
#include "fetch/download.h"
#include "fetch/unpack.h"
#include "imaging/decode.h"
#include "imaging/drawn_hands.h"

namespace arsl {
namespace {

constexpr size_t demo_pictures = 400;
constexpr int demo_size = 128;
constexpr int demo_quality = 92;

// Of several processes that want the folder, one makes it and the others wait.
fs::path made_once(const fs::path& folder, const std::function<void()>& make) {
  if (fs::exists(folder)) return folder;
  const FileLock lock(folder.string() + ".lock");
  if (!fs::exists(folder)) make();
  return folder;
}

std::string demo_picture(size_t index, size_t poses) {
  const DrawnHand hand =
      draw_hand(static_cast<int>(index % poses), demo_size, Random(0).derive("demo").derive(index));
  return encode_jpeg(hand.picture, demo_quality);
}

fs::path unpacked(const fs::path& archive) {
  const fs::path folder = cache_folder() / "archives" / checksum_of(archive, Checksum::Kind::sha256);
  return made_once(folder, [&] { unpack_archive(archive, folder); });
}

// Names alone are not enough: ArSL21L has those of ArSL2018, with four of them meaning other letters.
bool has_pictures_of(const Dataset& dataset, const Card& card) {
  if (dataset.classes.size() != card.classes.size()) return false;
  const auto samples = samples_by_class(dataset);
  for (size_t label = 0; label < samples.size(); ++label) {
    const auto known = card.classes.find(dataset.classes[label].name);
    if (known == card.classes.end() || known->second.pictures != samples[label].size()) return false;
  }
  return true;
}

void apply_card(Dataset& dataset, const Card& card) {
  dataset.note = trim(fmt::format("{} Credit: {}. Licence: {}.", card.note, card.credit, card.licence));
  for (Class& each : dataset.classes) {
    if (const auto known = card.classes.find(each.name); known != card.classes.end()) {
      each.letter = known->second.letter;
    }
  }
}

Dataset open_named(const Card& card) {
  if (!is_fetched(card)) {
    reject("the dataset {0} is not in {1}; get it with `arsl fetch {0}`", card.name,
           folder_of(card).string());
  }
  if (fs::is_directory(card.name) && !fs::equivalent(card.name, folder_of(card))) {
    notice(fmt::format("using the named dataset {0}; for the folder here, write ./{0}", card.name));
  }
  Dataset dataset = assemble(card.name, read_class_folders(folder_of(card)));
  if (!card.is_drawn() && !has_pictures_of(dataset, card)) {
    notice(fmt::format("{} does not hold the published number of pictures in each class",
                       folder_of(card).string()));
  }
  apply_card(dataset, card);
  return dataset;
}

Dataset open_path(const fs::path& path) {
  if (fs::is_directory(path)) return assemble(fs::canonical(path).filename(), read_class_folders(path));
  if (has_archive_extension(path)) return assemble(path.stem().stem(), read_class_folders(unpacked(path)));
  const std::string extension = lower_case(path.extension().string());
  if (extension != ".csv" && extension != ".tsv" && extension != ".txt") {
    reject("{} is not a dataset: give a folder of classes, a zip or tar of one, or a label CSV",
           path.string());
  }
  return assemble(path.stem(), read_label_table(read_csv(path)));
}

}  // namespace

fs::path demo_folder() {
  const std::vector<std::string> poses = hand_poses();
  // The first drawing is part of the version, so that a change to the drawings makes a new folder.
  const std::string version =
      hash_hex(fmt::format("{} {} {}", demo_pictures, poses, demo_picture(0, poses.size())));
  const fs::path folder = cache_folder() / "drawn" / version.substr(0, 8);
  return made_once(folder, [&] {
    create_atomically(folder, [&](const fs::path& temporary) {
      for (const std::string& pose : poses) fs::create_directories(temporary / pose);
      parallel_for(demo_pictures, [&](size_t index) {
        write_file(temporary / poses[index % poses.size()] / fmt::format("{}.jpg", index / poses.size() + 1),
                   demo_picture(index, poses.size()));
      });
    });
  });
}

Dataset open_dataset(const std::string& name_or_path) {
  const bool is_path = fs::exists(name_or_path);
  if (has_card(name_or_path)) {
    const Card card = find_card(name_or_path);
    if (!is_path || is_fetched(card)) return open_named(card);
  }
  if (!is_path) {
    reject("the dataset '{}' is not a folder or file, nor one of the names {}", name_or_path,
           fmt::join(card_names(), ", "));
  }
  Dataset dataset = open_path(name_or_path);
  for (const std::string& name : card_names()) {
    if (const Card card = find_card(name); has_pictures_of(dataset, card)) apply_card(dataset, card);
  }
  return dataset;
}

}  // namespace arsl
