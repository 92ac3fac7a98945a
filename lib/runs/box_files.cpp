#include "runs/box_files.h"

#include <algorithm>

#include "core/csv.h"
#include "core/error.h"
#include "metrics/detection_curves.h"
#include "runs/tensor_file.h"

namespace arsl {
namespace {

// A table has a row for each box: picture, label, confidence, left, top, right and bottom.
constexpr int64_t columns = 7;

using BoxList = std::vector<LabelledBox> BoxedPicture::*;
constexpr std::array lists{std::pair(".truth", &BoxedPicture::truth),
                           std::pair(".detections", &BoxedPicture::detections)};

Tensor table_of(const Detections& set, BoxList list) {
  std::vector<float> values;
  for (size_t i = 0; i < set.pictures.size(); ++i) {
    for (const auto& [box, label, confidence] : set.pictures[i].*list) {
      values.insert(values.end(), {static_cast<float>(i), static_cast<float>(label), confidence, box.left,
                                   box.top, box.right, box.bottom});
    }
  }
  const int64_t rows = std::ssize(values) / columns;
  return {{rows, columns}, std::move(values)};
}

bool is_sound(const Tensor& table, size_t pictures, size_t classes) {
  if (!is_finite_table(table, table.rows(), columns)) return false;
  const auto is_index = [](float value, size_t limit) {
    return value >= 0 && value < static_cast<float>(limit);
  };
  for (size_t i = 0; i < table.rows(); ++i) {
    if (!is_index(table.row(i)[0], pictures) || !is_index(table.row(i)[1], classes)) return false;
  }
  return true;
}

class BoxWriter : public RunTensorWriter {
 public:
  void add_set(const std::string& name, const Detections& set, size_t classes) {
    std::vector<int> sizes;
    for (const BoxedPicture& picture : set.pictures)
      sizes.insert(sizes.end(), {picture.width, picture.height});
    add_texts(name + ".paths", set.paths);
    add_integers(name + ".sizes", sizes);
    for (const auto& [suffix, list] : lists) {
      const Tensor& table = tables_.emplace_back(table_of(set, list));
      if (set.paths.size() != set.pictures.size() || !is_sound(table, set.paths.size(), classes))
        fail("the {} boxes are incomplete or not finite", name);
      if (table.rows() > 0) add(name + suffix, table);
    }
  }

 private:
  std::list<Tensor> tables_;
};

// Nothing if the tensors do not fit each other.
std::optional<Detections> read_set(const SafetensorsReader& reader, const std::string& name, size_t classes) {
  Detections set{read_texts(reader, name + ".paths")};
  const std::vector<int> sizes = narrowed<int>(reader, name + ".sizes");
  if (sizes.size() != 2 * set.paths.size() || std::ranges::any_of(sizes, [](int side) { return side < 1; }))
    return std::nullopt;
  for (size_t i = 0; i < sizes.size(); i += 2) set.pictures.push_back({sizes[i], sizes[i + 1]});
  for (const auto& [suffix, list] : lists) {
    const Tensor table = reader.contains(name + suffix) ? reader.floats(name + suffix) : Tensor();
    if (!is_sound(table, set.paths.size(), classes)) return std::nullopt;
    for (size_t i = 0; i < table.rows(); ++i) {
      const std::span<const float> row = table.row(i);
      (set.pictures[static_cast<size_t>(row[0])].*list)
          .push_back({{row[3], row[4], row[5], row[6]}, static_cast<int>(row[1]), row[2]});
    }
  }
  return set;
}

}  // namespace

std::vector<Class> with_background(std::vector<Class> classes) {
  classes.push_back({"background"});
  return classes;
}

std::string format_box_pairs(const Detections& set, const std::vector<Class>& classes) {
  std::vector<CsvRow> rows{{"path", "label", "predicted", "confidence", "iou"}};
  for (size_t i = 0; i < set.paths.size(); ++i) {
    for (const auto& [truth, found] : pair_boxes(set.pictures[i])) {
      rows.push_back({set.paths[i], truth ? classes[truth->label].name : "",
                      found ? classes[found->label].name : "",
                      found ? fmt::format("{:.6f}", found->confidence) : "",
                      truth && found ? fmt::format("{:.6f}", iou(truth->box, found->box)) : ""});
    }
  }
  return format_csv(rows);
}

void write_boxes(const fs::path& file, const RunRecord& run) {
  BoxWriter writer;
  writer.add_set("validation", run.detector->validation, run.classes.size());
  writer.add_set("test", run.detector->test, run.classes.size());
  if (run.detector->other_test) writer.add_set("other_test", *run.detector->other_test, run.classes.size());
  writer.add_origins(run.origins, run.detector->test.paths.size());
  writer.save(file);
}

void read_boxes(const fs::path& file, RunRecord& run) {
  const SafetensorsReader reader(file);
  auto validation = read_set(reader, "validation", run.classes.size());
  auto test = read_set(reader, "test", run.classes.size());
  auto other = read_set(reader, "other_test", run.classes.size());
  read_origins(reader, run.origins);
  if (!validation || !test || !other || !fits(run.origins, test->paths.size())) {
    reject("{} is damaged, or belongs to another run: it does not fit {} classes", file.string(),
           run.classes.size());
  }
  if (other->paths.empty()) other.reset();
  run.detector = {std::move(*validation), std::move(*test), std::move(other)};
}

}  // namespace arsl
