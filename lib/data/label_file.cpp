#include "data/label_file.h"

#include <array>
#include <cmath>
#include <set>
#include <span>

#include "core/text.h"

namespace arsl {
namespace {

// Labelling tools let a box run a little past the edge. Numbers further out than this are pixels.
constexpr double most_overhang = 0.5;
// An edge this far out comes only from rounding the centre and the width.
constexpr double rounding = 1e-3;

// Takes a line from the text, however it ends.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  return line;
}

std::vector<double> numbers_in(std::string_view line) {
  constexpr size_t most_quoted = 40;
  std::vector<double> numbers;
  for (line = trim(line); !line.empty(); line = trim(line)) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    const auto number = parse_number(word);
    if (!number) reject("{:?} is not a number", word.substr(0, most_quoted));
    numbers.push_back(*number);
    line.remove_prefix(word.size());
  }
  return numbers;
}

int class_in(double number, int classes) {
  if (number < 0 || number != std::floor(number)) reject("the class {} is not a whole number from 0", number);
  if (number >= classes)
    reject("the class {} is past the list, whose {} names count from 0", number, classes);
  return static_cast<int>(number);
}

Box around_centre(std::span<const double> numbers) {
  if (numbers[2] < 0 || numbers[3] < 0) reject("a box's width and height cannot be negative");
  const auto edge = [&](size_t axis, double side) {
    return static_cast<float>(numbers[axis] + side * numbers[axis + 2] / 2);
  };
  return {edge(0, -1), edge(1, -1), edge(0, 1), edge(1, 1)};
}

Box around_corners(std::span<const double> numbers) {
  Box box{INFINITY, INFINITY, -INFINITY, -INFINITY};
  for (size_t i = 0; i < numbers.size(); i += 2) {
    const auto x = static_cast<float>(numbers[i]);
    const auto y = static_cast<float>(numbers[i + 1]);
    box = {std::min(box.left, x), std::min(box.top, y), std::max(box.right, x), std::max(box.bottom, y)};
  }
  return box;
}

LabelledBox box_in(std::span<const double> numbers, const LabelFormat& format) {
  const size_t count = numbers.size();
  const bool is_box = count == 5 || (format.keypoints && count > 5);
  if (!is_box && (count < 7 || count % 2 == 0)) {
    reject("it has {} numbers; give a class and then a centre, width and height, or a polygon's corners",
           count);
  }
  const int label = class_in(numbers[0], format.classes);
  const auto place = numbers.subspan(1, is_box ? 4 : count - 1);
  for (const double number : place) {
    if (number < -most_overhang || number > 1 + most_overhang)
      reject("{} is far outside the picture; give shares of its width and height, from 0 to 1", number);
  }
  return {is_box ? around_centre(place) : around_corners(place), label};
}

bool overhangs(const Box& box) {
  return std::min(box.left, box.top) < -rounding || std::max(box.right, box.bottom) > 1 + rounding;
}

}  // namespace

std::string describe(const LabelFault& fault) {
  std::string text = fault.line > 0 ? fmt::format("{}:{}", fault.file, fault.line) : fault.file;
  return fault.reason.empty() ? text : text + ": " + fault.reason;
}

Labels parse_labels(std::string_view text, const LabelFormat& format) {
  using Kind = LabelFault::Kind;
  Labels labels;
  std::set<std::pair<int, std::array<float, 4>>> seen;
  for (int line = 1; !text.empty(); ++line) {
    try {
      const std::vector<double> numbers = numbers_in(take_line(text));
      if (numbers.empty()) continue;
      const LabelledBox typed = box_in(numbers, format);
      const Box box = intersection(typed.box, {0, 0, 1, 1});
      if (box.area() == 0) {
        labels.faults.push_back({Kind::no_area, line});
      } else if (!seen.insert({typed.label, {box.left, box.top, box.right, box.bottom}}).second) {
        labels.faults.push_back({Kind::repeated, line});
      } else {
        if (overhangs(typed.box)) labels.faults.push_back({Kind::clipped, line});
        labels.boxes.push_back({box, typed.label});
      }
    } catch (const InputError& error) {
      labels.faults.push_back({Kind::bad_line, line, error.what()});
    }
  }
  return labels;
}

}  // namespace arsl
