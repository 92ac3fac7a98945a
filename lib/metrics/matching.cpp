#include "metrics/matching.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.h"

namespace arsl {
namespace {

constexpr size_t most_detections = 100;  // of a class in a picture

// As numpy's linspace rounds them: 0.6 of recall is reached by 3 of 5, but 0.7 is not by 7 of 10.
template <size_t Count>
constexpr std::array<double, Count> evenly_spaced(double first, double last) {
  std::array<double, Count> values{};
  for (size_t i = 0; i < Count; ++i)
    values[i] = static_cast<double>(i) * ((last - first) / (Count - 1)) + first;
  values.back() = last;
  return values;
}

constexpr auto thresholds = evenly_spaced<iou_thresholds>(0.5, 0.95);
constexpr auto recalls = evenly_spaced<recall_steps>(0, 1);

// Each class's boxes, most confident first.
std::vector<LabelledBox> by_class(std::vector<LabelledBox> boxes, int classes) {
  for (const LabelledBox& each : boxes) {
    if (each.label < 0 || each.label >= classes || std::isnan(each.confidence))
      fail("a box has the label {} of {} and the confidence {}", each.label, classes, each.confidence);
  }
  std::ranges::stable_sort(boxes, {},
                           [](const LabelledBox& each) { return std::pair(each.label, -each.confidence); });
  return boxes;
}

// At each threshold, takes the free true box that it overlaps most, and the last of equals.
uint16_t claim(const std::vector<double>& overlaps, std::vector<uint16_t>& taken) {
  uint16_t hits = 0;
  for (size_t threshold = 0; threshold < iou_thresholds; ++threshold) {
    const auto bit = static_cast<uint16_t>(1U << threshold);
    std::optional<size_t> best;
    for (size_t i = 0; i < overlaps.size(); ++i) {
      if ((taken[i] & bit) == 0 && overlaps[i] >= (best ? overlaps[*best] : thresholds[threshold])) best = i;
    }
    if (!best) continue;
    taken[*best] |= bit;
    hits |= bit;
  }
  return hits;
}

void match_picture(const BoxedPicture& picture, uint32_t index, std::vector<ClassMatches>& classes) {
  const std::vector<LabelledBox> truth = by_class(picture.truth, static_cast<int>(classes.size()));
  const std::vector<LabelledBox> detections = by_class(picture.detections, static_cast<int>(classes.size()));
  for (const LabelledBox& each : truth) classes[each.label].pictures.push_back(index);
  for (auto next = detections.begin(); next != detections.end();) {
    const auto found = std::ranges::equal_range(detections, next->label, {}, &LabelledBox::label);
    const auto wanted = std::ranges::equal_range(truth, next->label, {}, &LabelledBox::label);
    std::vector<uint16_t> taken(wanted.size());
    std::vector<double> overlaps(wanted.size());
    for (const LabelledBox& guess : std::span(found).first(std::min(found.size(), most_detections))) {
      std::ranges::transform(wanted, overlaps.begin(),
                             [&](const LabelledBox& each) { return coco_iou(guess.box, each.box, picture); });
      classes[guess.label].guesses.push_back({guess.confidence, index, claim(overlaps, taken)});
    }
    next = found.end();
  }
}

double mean_of(const PrecisionSteps& steps) { return std::reduce(steps.begin(), steps.end()) / recall_steps; }

}  // namespace

double coco_iou(const Box& first, const Box& second, const BoxedPicture& picture) {
  const auto a = coco_box(first, picture);
  const auto b = coco_box(second, picture);
  const double width = std::min(a[0] + a[2], b[0] + b[2]) - std::max(a[0], b[0]);
  const double height = std::min(a[1] + a[3], b[1] + b[3]) - std::max(a[1], b[1]);
  if (width <= 0 || height <= 0) return 0;
  const double shared = width * height;
  return shared / (a[2] * a[3] + b[2] * b[3] - shared);
}

std::vector<ClassMatches> match_boxes(std::span<const BoxedPicture> pictures, int classes) {
  std::vector<ClassMatches> matches(classes);
  for (uint32_t i = 0; i < pictures.size(); ++i) match_picture(pictures[i], i, matches);
  for (ClassMatches& each : matches)
    std::ranges::stable_sort(each.guesses, std::greater(), &Guess::confidence);
  return matches;
}

PrecisionMeter::PrecisionMeter(ClassMatches matches) : matches_(std::move(matches)) {
  std::vector<Guess>& guesses = matches_.guesses;
  while (!guesses.empty() && guesses.back().hits == 0) guesses.pop_back();  // they change no step
  for (uint32_t place = 0; place < guesses.size(); ++place) {
    for (size_t threshold = 0; threshold < iou_thresholds; ++threshold) {
      if ((guesses[place].hits >> threshold & 1) != 0) hits_[threshold].push_back(place);
    }
  }
}

std::optional<std::array<PrecisionSteps, iou_thresholds>> PrecisionMeter::steps(
    std::span<const uint32_t> weights) const {
  double boxes = 0;
  for (const uint32_t picture : matches_.pictures) boxes += weights[picture];
  if (boxes == 0) return std::nullopt;
  std::vector<uint32_t> guessed(matches_.guesses.size());
  uint32_t total = 0;
  for (size_t i = 0; i < guessed.size(); ++i) guessed[i] = total += weights[matches_.guesses[i].picture];

  std::array<PrecisionSteps, iou_thresholds> all{};
  for (size_t threshold = 0; threshold < iou_thresholds; ++threshold) {
    PrecisionSteps& steps = all[threshold];
    double found = 0;
    size_t reached = 0;
    for (const uint32_t place : hits_[threshold]) {
      found += weights[matches_.guesses[place].picture];
      if (found == 0) continue;
      while (reached + 1 < recall_steps && recalls[reached + 1] <= found / boxes) ++reached;
      steps[reached] = std::max(steps[reached], found / guessed[place]);
    }
    for (; reached > 0; --reached) steps[reached - 1] = std::max(steps[reached - 1], steps[reached]);
  }
  return all;
}

std::optional<MeanAp> PrecisionMeter::average_precision(std::span<const uint32_t> weights) const {
  const auto all = steps(weights);
  if (!all) return std::nullopt;
  double sum = 0;
  for (const PrecisionSteps& each : *all) sum += mean_of(each);
  return MeanAp{mean_of(all->front()), sum / iou_thresholds};
}

std::vector<PrecisionMeter> meters_of(std::vector<ClassMatches> classes) {
  return {std::make_move_iterator(classes.begin()), std::make_move_iterator(classes.end())};
}

MeanAp weighted_map(const std::vector<PrecisionMeter>& classes, std::span<const uint32_t> weights) {
  MeanAp sum;
  double count = 0;
  for (const PrecisionMeter& each : classes) {
    if (const auto ap = each.average_precision(weights)) {
      sum = {sum.map50 + ap->map50, sum.map50_95 + ap->map50_95};
      ++count;
    }
  }
  return count == 0 ? sum : MeanAp{sum.map50 / count, sum.map50_95 / count};
}

BoxRates rates_at(const ClassMatches& matches, float confidence) {
  double guessed = 0;
  double found = 0;
  for (const Guess& guess : matches.guesses) {
    if (guess.confidence < confidence) break;
    ++guessed;
    found += guess.hits & 1;
  }
  if (found == 0) return {};
  const auto boxes = static_cast<double>(matches.pictures.size());
  return {found / guessed, found / boxes, 2 * found / (guessed + boxes)};
}

}  // namespace arsl
