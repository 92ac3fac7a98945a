#include "imaging/prepare.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "commands.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "data/scan.h"
#include "imaging/decode.h"
#include "imaging/output_names.h"
#include "imaging/resize.h"
#include "imaging/sheet.h"
#include "options.h"

namespace arsl {
namespace {

struct PrepareArguments {
  DatasetArguments dataset;
  PrepareOptions prepare;
  std::string out;
  std::string masks;
  bool json = false;
};

// An output folder inside a folder of classes would be read as one more class.
void check_outside(const fs::path& output, const fs::path& dataset) {
  if (!fs::is_directory(dataset)) return;
  const fs::path way = fs::relative(fs::absolute(output), dataset);
  if (*way.begin() != "..") reject("{} is inside the dataset; write to another folder", output.string());
}

// Takes the whole dataset, so that a limit changes no name and leaves no original unprotected.
std::map<std::string, fs::path> plan_names(const Dataset& whole, const PrepareArguments& arguments) {
  std::vector<std::string> paths;
  std::vector<fs::path> originals;
  for (const Sample& sample : whole.samples) {
    paths.push_back(sample.path);
    originals.push_back(sample.file);
  }
  if (arguments.out.empty()) reject("--out needs a folder's name");
  std::vector<fs::path> outputs{arguments.out};
  if (!arguments.masks.empty()) outputs.emplace_back(arguments.masks);
  for (const fs::path& output : outputs) check_outside(output, arguments.dataset.name);
  const std::vector<fs::path> names = png_names(paths);
  check_outputs(outputs, names, originals);
  std::map<std::string, fs::path> by_path;
  for (size_t i = 0; i < paths.size(); ++i) by_path[paths[i]] = names[i];
  return by_path;
}

// Returns whether the hand was missed.
bool write_picture(const std::string& bytes, const fs::path& name, const PrepareArguments& arguments) {
  const DecodedPicture decoded = decode_with_size(bytes, decode_size(arguments.prepare));
  const Prepared prepared = prepare(decoded.picture, arguments.prepare, !arguments.masks.empty());
  write_file(arguments.out / name, encode_png(prepared.picture));
  if (!prepared.mask.empty()) {
    write_file(arguments.masks / name, encode_png(resized_mask(prepared.mask, decoded.full_size)));
  }
  return prepared.hand_missed;
}

// Samples are in class order, so even steps through them visit the classes in turn.
cv::Mat sheet_of(const ScannedDataset& dataset, const PrepareOptions& options) {
  std::vector<SheetEntry> entries(std::min<size_t>(dataset.samples.size(), 40));
  parallel_for(entries.size(), [&](size_t i) {
    const size_t sample = (2 * i + 1) * dataset.samples.size() / (2 * entries.size());
    const Class& label = dataset.classes[dataset.samples[sample].label];
    const cv::Mat picture = decode_picture(read_scanned(dataset, sample), decode_size(options));
    const bool adds_letter = !label.letter.empty() && label.letter != label.name;
    entries[i] = {adds_letter ? fmt::format("{} ({})", label.name, label.letter) : label.name,
                  fit_in_square(picture, sheet_picture_side), prepare(picture, options).picture};
  });
  return draw_sheet(entries);
}

void prepare_dataset(const PrepareArguments& arguments) {
  check(arguments.prepare);
  const Dataset whole = open_dataset(arguments.dataset.name);
  const std::map<std::string, fs::path> names = plan_names(whole, arguments);
  const ScannedDataset dataset =
      scan_dataset(limit_dataset(whole, arguments.dataset.limit), arguments.dataset.skip_bad);

  const size_t count = dataset.samples.size();
  std::atomic<size_t> missed = 0;
  {
    Progress progress("Preparing", count);
    parallel_for(count, [&](size_t i) {
      if (write_picture(read_scanned(dataset, i), names.at(dataset.samples[i].path), arguments)) ++missed;
      progress.advance();
    });
  }
  const std::string sheet = (fs::path(arguments.out) / sheet_name).string();
  write_file(sheet, encode_png(sheet_of(dataset, arguments.prepare)));

  if (arguments.json) {
    const nlohmann::json result{{"pictures", count},
                                {"hands_missed", missed.load()},
                                {"skipped", dataset.skipped.size()},
                                {"sheet", sheet}};
    fmt::print("{}\n", result.dump(2));
    return;
  }
  fmt::print("Prepared {} pictures; see {}\n", count, sheet);
  if (missed > 0) fmt::print("No hand was found in {} of them, which were kept whole\n", missed.load());
}

}  // namespace

void define_prepare(CLI::App& command) {
  const auto arguments = std::make_shared<PrepareArguments>();
  PrepareOptions& options = arguments->prepare;
  add_dataset_options(command, arguments->dataset);
  add_prepare_options(command, options);
  command.add_option("--ahe-clip", options.ahe_clip, "CLAHE's clip limit; 0 gives plain AHE")
      ->capture_default_str();
  command.add_flag("!--no-blank", options.blank, "sdd leaves the background");
  command.add_flag("!--no-rotate", options.rotate, "align does not turn the hand");
  command.add_flag("!--no-crop", options.crop, "align does not close in on the hand");
  command.add_option("--out", arguments->out, "The folder for the pictures and the sheet")->required();
  command.add_option("--masks", arguments->masks, "A folder for each hand's mask, in the original's frame");
  command.add_flag("--json", arguments->json, "Print the counts as JSON");
  add_threads(command);
  command.callback([arguments] { prepare_dataset(*arguments); });
}

}  // namespace arsl
