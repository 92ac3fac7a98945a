#include <nlohmann/json.hpp>

#include "audit/findings.h"

namespace arsl {
namespace {

using Json = nlohmann::ordered_json;

class JsonWriter {
 public:
  JsonWriter(const ScannedDataset& dataset, const Audit& audit) : dataset_(dataset), audit_(audit) {}

  Json all() const {
    Json json{
        {"dataset", dataset_.name},
        {"pictures", dataset_.samples.size()},
        {"broken",
         list(dataset_.skipped,
              [](const BadPicture& bad) { return Json{{"path", bad.path}, {"reason", bad.reason}}; })},
        {"copies",
         {{"pictures", size_of(audit_.copies) - audit_.copies.size()}, {"groups", groups(audit_.copies)}}},
        {"near_duplicates", {{"pictures", size_of(audit_.chains)}, {"chains", groups(audit_.chains)}}},
        {"conflicts", conflicts()},
        {"classes", classes()},
        {"sizes", sizes()}};
    if (audit_.boxes) json["boxes"] = boxes(*audit_.boxes);
    if (audit_.split) json["split"] = split(*audit_.split);
    if (audit_.labels) json["label_errors"] = label_errors(*audit_.labels);
    return json;
  }

 private:
  template <typename Item, typename Convert>
  static Json list(const std::vector<Item>& items, Convert convert) {
    Json array = Json::array();
    for (const Item& item : items) array.push_back(convert(item));
    return array;
  }

  Json paths(const std::vector<size_t>& samples) const {
    return list(samples, [&](size_t sample) { return dataset_.samples[sample].path; });
  }

  Json groups(const Members& members) const {
    return list(members, [&](const std::vector<size_t>& group) { return paths(group); });
  }

  Json conflicts() const {
    return {{"groups", groups(audit_.conflicts)},
            {"pictures", size_of(audit_.conflicts)},
            {"unavoidable_errors", audit_.unavoidable_errors},
            {"accuracy_cap", 1 - share(audit_.unavoidable_errors, dataset_.samples.size())},
            {"near_duplicates", groups(audit_.near_conflicts)}};
  }

  Json classes() const {
    Json counts = Json::array();
    for (size_t label = 0; label < dataset_.classes.size(); ++label)
      counts.push_back({{"label", dataset_.classes[label].name}, {"pictures", audit_.classes[label].size()}});
    return counts;
  }

  Json sizes() const {
    return list(audit_.shapes, [&](const std::vector<size_t>& samples) {
      const PictureShape& shape = dataset_.shapes[samples.front()];
      Json size{{"width", shape.width},
                {"height", shape.height},
                {"colour", shape.channels > 1},
                {"pictures", samples.size()}};
      if (&samples != audit_.shapes.data()) size["paths"] = paths(samples);
      return size;
    });
  }

  Json boxes(const BoxAudit& found) const {
    Json classes = Json::array();
    for (const ClassBoxes& each : found.classes) {
      Json counts{{"label", dataset_.classes[classes.size()].name}, {"boxes", each.boxes}};
      for (const Part part : {Part::train, Part::validation, Part::test})
        counts[name_of(part)] = each.by_part.at(static_cast<size_t>(part));
      classes.push_back(counts);
    }
    const auto fault_json = [](const LabelFault& fault) {
      return Json{{"kind", name_of(fault.kind)},
                  {"file", fault.file},
                  {"line", fault.line},
                  {"reason", fault.reason}};
    };
    return {{"count", found.areas.size()}, {"faults", list(found.faults, fault_json)},
            {"classes", classes},          {"backgrounds", paths(found.backgrounds)},
            {"tiny", paths(found.tiny)},   {"doubled", paths(found.doubled)},
            {"photos", found.photos},      {"divided_photos", groups(found.divided_photos)}};
  }

  Json split(const SplitAudit& found) const {
    Json json{{"method", name_of(found.method)}, {"signer_independent", found.signer_independent}};
    for (const PartLeakage& part : found.parts) {
      json[name_of(part.part)] = {{"pictures", part.pictures},
                                  {"copies", part.copies},
                                  {"leakage", share(part.near_duplicates.size(), part.pictures)},
                                  {"nearest_accuracy", share(part.nearest_right, part.nearest_tried)},
                                  {"near_duplicates", groups(part.near_duplicates)}};
    }
    return json;
  }

  Json label_errors(const LabelAudit& found) const {
    return list(found.suspects, [&](const Suspect& suspect) {
      const Sample& sample = dataset_.samples[suspect.sample];
      return Json{{"path", sample.path},
                  {"label", dataset_.classes[sample.label].name},
                  {"label_probability", suspect.label_probability},
                  {"answer", suspect.answer.name},
                  {"answer_probability", suspect.answer_probability},
                  {"seen", suspect.seen}};
    });
  }

  const ScannedDataset& dataset_;
  const Audit& audit_;
};

}  // namespace

std::string audit_json(const ScannedDataset& dataset, const Audit& audit) {
  return JsonWriter(dataset, audit).all().dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace arsl
