#include <fmt/ranges.h>

#include <map>
#include <set>

#include "audit/finding.h"

namespace arsl {
namespace {

using Kind = LabelFault::Kind;

constexpr size_t examples_shown = 10;
constexpr size_t most_class_examples = 40;

// By kind.
constexpr std::array fault_names{"A line that cannot be read, which stops a run",
                                 "A box that runs past the edge, and is clipped",
                                 "A box with no area, left out",
                                 "A repeated box, left out",
                                 "No label file, so a background picture",
                                 "A label file with no picture in the dataset"};

Gallery gallery_of(const std::vector<size_t>& samples, std::string caption) {
  Gallery gallery{std::move(caption)};
  const size_t count = std::min(samples.size(), examples_shown);
  for (size_t i = 0; i < count; ++i) gallery.examples.push_back({samples[i * samples.size() / count]});
  return gallery;
}

// Without those that a limit or the scan left out.
std::vector<size_t> pictures_of(const std::vector<LabelFault>& faults, const Dataset& dataset) {
  std::set<std::string_view> wanted;
  for (const LabelFault& fault : faults) wanted.insert(fault.picture);
  std::vector<size_t> samples;
  for (size_t i = 0; i < dataset.samples.size(); ++i) {
    if (wanted.contains(dataset.samples[i].path)) samples.push_back(i);
  }
  return samples;
}

Finding label_files(const Dataset& dataset, const BoxAudit& audit) {
  Finding finding{{"Label files", {count_of(audit.faults.size(), "fault") + " found."}}};
  std::map<Kind, std::vector<LabelFault>> by_kind;
  for (const LabelFault& fault : audit.faults) by_kind[fault.kind].push_back(fault);
  for (const auto& [kind, faults] : by_kind) {
    const std::string name = fault_names.at(static_cast<size_t>(kind));
    Table& table = finding.section.tables.emplace_back(caption_for(name, faults.size()));
    for (const LabelFault& fault : first_rows(faults)) table.body.push_back(label_cells({describe(fault)}));
    finding.galleries.push_back(gallery_of(pictures_of(faults, dataset), name + '.'));
  }
  return finding;
}

// The middle picture of each class, where a wrong order of names or a turned picture shows at once.
Gallery one_of_each_class(const Dataset& dataset) {
  Gallery gallery{"A picture of each class. Each box should lie on the hand."};
  for (const std::vector<size_t>& samples : samples_by_class(dataset)) {
    if (!samples.empty() && gallery.examples.size() < most_class_examples)
      gallery.examples.push_back({samples[samples.size() / 2]});
  }
  return gallery;
}

Finding boxes(const Dataset& dataset, const BoxAudit& audit) {
  const size_t total = dataset.samples.size();
  Section section{
      "Boxes",
      {fmt::format("Boxes: {}. Background pictures: {}.", with_commas(audit.areas.size()),
                   with_share(audit.backgrounds.size(), total)),
       fmt::format("Pictures with a box under {} pixels wide or high: {}.", tiny_box_side,
                   with_share(audit.tiny.size(), total)),
       fmt::format("Pictures with two boxes on one hand (IoU {} or more): {}.", same_hand_iou,
                   with_share(audit.doubled.size(), total)),
       fmt::format("Photos, with Roboflow's copies counted once: {}. With copies in more than one part: {}.",
                   with_commas(audit.photos), with_commas(audit.divided_photos.size()))}};
  if (const std::vector<float>& areas = audit.areas; !areas.empty()) {
    section.notes.front() +=
        fmt::format(" A box covers {}% to {}% of its picture, and {}% at the median.", percent(areas.front()),
                    percent(areas.back()), percent(areas[areas.size() / 2]));
  }
  return {section,
          {one_of_each_class(dataset),
           gallery_of(audit.backgrounds, "Background pictures. None should show a sign."),
           gallery_of(audit.tiny, "Tiny boxes."), gallery_of(audit.doubled, "Two boxes on one hand."),
           pairs_from(audit.divided_photos, "Copies of one photo in different parts.")}};
}

Finding class_sizes(const Dataset& dataset, const BoxAudit& audit) {
  std::vector<Part> parts;
  for (const Part part : {Part::train, Part::validation, Part::test}) {
    if (std::ranges::count(dataset.samples, part, &Sample::part) > 0) parts.push_back(part);
  }
  Table table{"The boxes of each class.", {heading_row({"Class"}, {"all"})}};
  for (const Part part : parts) table.head.back().push_back({name_of(part)});
  std::map<std::string, std::vector<std::string>> absent;  // by where
  for (size_t label = 0; label < audit.classes.size(); ++label) {
    const auto& [all, by_part] = audit.classes[label];
    const std::string& name = dataset.classes[label].name;
    Row& row = table.body.emplace_back(Row{label_cell(name), {with_commas(all)}});
    if (all == 0) absent["at all"].push_back(name);
    for (const Part part : parts) {
      const size_t count = by_part.at(static_cast<size_t>(part));
      row.push_back({with_commas(count)});
      if (all > 0 && count == 0) absent["in " + name_of(part)].push_back(name);
    }
  }
  Section section{.title = "Class sizes", .tables = {table}};
  for (const auto& [where, names] : absent)
    section.notes.push_back(fmt::format("No box {}: '{}'.", where, fmt::join(names, "', '")));
  return {section};
}

}  // namespace

std::vector<Finding> box_findings(const ScannedDataset& dataset, const BoxAudit& audit) {
  return {label_files(dataset, audit), boxes(dataset, audit), class_sizes(dataset, audit)};
}

}  // namespace arsl
