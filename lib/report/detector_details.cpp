#include <fmt/ranges.h>

#include "metrics/detection_curves.h"
#include "report/box_sheets.h"
#include "report/run_details.h"
#include "report/trust_sections.h"
#include "runs/box_files.h"

namespace arsl {
namespace {

constexpr size_t pictures_a_sheet = 10;
constexpr size_t most_drawn_pairs = 30;  // on one picture
constexpr size_t most_named_pairs = 3;

Html facts(const ReportedRun& reported, const RunRecord& run) {
  const Trust& trust = reported.summary->trust;
  const DetectorSummary& summary = *reported.summary->detector;
  const std::string caveat = reported.random_weights ? "; random weights" : "";
  const auto with_interval = [&](std::string_view name, const Accuracy& map) {
    return fact(
        name, percent(map.accuracy) + '%',
        fmt::format("95% interval {}, resampling {}{}", interval_text(map), groups_text(trust), caveat));
  };
  Html html = with_interval("Test mAP@0.5", summary.map50);
  html += with_interval("Test mAP@0.5:0.95", trust.test);
  html += fact("Validation mAP@0.5", percent(summary.validation.map50) + '%');
  html += fact("Validation mAP@0.5:0.95", percent(summary.validation.map50_95) + '%');
  html += leakage_facts(trust, "mAP@0.5:0.95");
  return fact_list(html, reported, run);
}

Row score_row(Cell label, size_t boxes, const BoxRates& rates, const std::optional<MeanAp>& ap) {
  Row row = {std::move(label), {with_commas(boxes)}};
  const MeanAp shown = ap.value_or(MeanAp());
  for (const double figure : {rates.precision, rates.recall, rates.f1, shown.map50, shown.map50_95})
    row.push_back({ap ? percent(figure) : no_figure});
  return row;
}

Table class_table(std::string_view where, const std::vector<Class>& classes, const DetectionScores& scores) {
  Table table{fmt::format("Each class on {}, %. Precision, recall and F1 are at confidence {} and IoU 0.5.",
                          where, counted_confidence),
              {heading_row({"Class"}, {"Boxes", "Precision", "Recall", "F1", "AP@0.5", "AP@0.5:0.95"})}};
  for (size_t i = 0; i < classes.size(); ++i) {
    const BoxClassScores& own = scores.per_class[i];
    table.body.push_back(score_row(class_cell(classes[i]), own.support, own, own.ap));
  }
  table.foot = {
      score_row(label_cell("Mean of those with boxes"), scores.boxes, scores.macro, MeanAp(scores))};
  return table;
}

// Each class's curve, ranked by its AP@0.5, under their mean.
Figure curve_plot(Plot plot, const RunRecord& run, const DetectionScores& scores,
                  const DetectionCurves& curves, std::vector<Point> BoxCurves::* kind) {
  std::vector<std::optional<Curve>> lines(run.classes.size());
  for (size_t i = 0; i < lines.size(); ++i) {
    if (curves.per_class[i]) lines[i] = {*curves.per_class[i].*kind, scores.per_class[i].ap->map50};
  }
  const bool with_areas = kind == &BoxCurves::precision_recall;
  plot = with_class_curves(std::move(plot), run.classes, lines, with_areas);
  if (plot.series.size() > 1) {
    plot.series.push_back({.name = with_areas ? "mean: " + percent(scores.map50) : "mean",
                           .points = curves.mean.*kind,
                           .style = Series::Style::bold});
  }
  if (!with_areas) plot.marker = counted_confidence;
  return draw_plot(plot);
}

std::vector<Figure> plots(const RunRecord& run, const DetectionScores& scores) {
  const DetectionCurves curves =
      detection_curves(run.detector->test.pictures, static_cast<int>(run.classes.size()));
  const auto against_confidence = [&](const std::string& name, std::vector<Point> BoxCurves::* kind) {
    return curve_plot({name + " against confidence", "Least confidence", name}, run, scores, curves, kind);
  };
  return {training_plot(run, "Box loss", "box_loss", 1),
          training_plot(run, "Class loss", "class_loss", 1),
          training_plot(run, "Distribution focal loss", "dfl_loss", 1),
          history_plot(run, "Validation mAP, %", {{"val_map50", "mAP@0.5"}, {"val_map50_95", "mAP@0.5:0.95"}},
                       100),
          against_confidence("Precision", &BoxCurves::precision),
          against_confidence("Recall", &BoxCurves::recall),
          against_confidence("F1", &BoxCurves::f1),
          curve_plot({"Precision and recall, with AP@0.5", "Recall", "Precision"}, run, scores, curves,
                     &BoxCurves::precision_recall)};
}

// Test pictures with their true boxes and counted detections.
class Sheets {
 public:
  Sheets(const RunRecord& run, Thumbnails& thumbnails) : run_(run), thumbnails_(thumbnails) {
    for (const BoxedPicture& picture : run.detector->test.pictures) pairs_.push_back(pair_boxes(picture));
  }

  Html spread() {
    std::vector<size_t> rows(std::min(pairs_.size(), pictures_a_sheet));
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = (2 * i + 1) * pairs_.size() / (2 * rows.size());
    return sheet(
        fmt::format("Test pictures from all along the list. True boxes are white and dashed. Detections "
                    "with a confidence of {} or more are green if right, and orange if not.",
                    counted_confidence),
        rows);
  }

  Html mistakes() {
    std::vector<size_t> rows;
    for (size_t i = 0; i < pairs_.size(); ++i) {
      if (!is_right(i)) rows.push_back(i);
    }
    if (rows.empty()) return paragraph("Every test picture is right.");
    const std::string title =
        fmt::format("The most confident of {} with a mistake.", count_of(rows.size(), "picture"));
    std::ranges::stable_sort(rows, std::greater(), [&](size_t row) { return surest_mistake(row); });
    rows.resize(std::min(rows.size(), pictures_a_sheet));
    return sheet(title, rows);
  }

 private:
  bool is_right(size_t row) const { return std::ranges::all_of(pairs_[row], &BoxPair::is_right); }

  float surest_mistake(size_t row) const {
    float most = 0;
    for (const BoxPair& pair : pairs_[row]) {
      if (pair.detection && !pair.is_right()) most = std::max(most, pair.detection->confidence);
    }
    return most;
  }

  std::string name(const LabelledBox& box) const { return class_caption(run_.classes[box.label]); }

  std::string outcome(const BoxPair& pair) const {
    if (!pair.detection) return name(*pair.truth) + " missed";
    if (!pair.truth) return "a false " + name(*pair.detection);
    if (!pair.is_right()) return name(*pair.truth) + " taken for " + name(*pair.detection);
    return fmt::format("{} found, IoU {:.2f}", name(*pair.truth), iou(pair.truth->box, pair.detection->box));
  }

  std::optional<Html> picture(size_t row) {
    if (row >= run_.test_files.size()) return std::nullopt;
    std::vector<DrawnBox> boxes;
    for (const BoxPair& pair : std::span(pairs_[row]).first(std::min(pairs_[row].size(), most_drawn_pairs))) {
      if (pair.truth) boxes.push_back({pair.truth->box, name(*pair.truth)});
      if (!pair.detection) continue;
      boxes.push_back({pair.detection->box,
                       fmt::format("{} {:.0f}%", name(*pair.detection), 100 * pair.detection->confidence),
                       pair.is_right() ? DrawnBox::Style::right : DrawnBox::Style::wrong});
    }
    std::ranges::reverse(boxes);  // so that the true boxes and the surest detections lie on top
    const BoxedPicture& sides = run_.detector->test.pictures[row];
    return show_boxes(run_.test_files[row], sides.width, sides.height, boxes, thumbnails_);
  }

  std::string outcomes(size_t row) const {
    Texts texts;
    for (const BoxPair& pair : pairs_[row])
      texts.push_back(texts.size() < most_named_pairs ? outcome(pair) : "…");
    texts.resize(std::min(texts.size(), most_named_pairs + 1));
    return texts.empty() ? "Background" : fmt::to_string(fmt::join(texts, "; "));
  }

  Html sheet(std::string_view title, const std::vector<size_t>& rows) {
    Html cards;
    bool all_shown = true;
    for (const size_t row : rows) {
      const std::optional<Html> shown = picture(row);
      all_shown &= shown.has_value();
      cards += markup("<li>{}{}<small>{}</small></li>", shown.value_or(Html()), outcomes(row),
                      isolated(run_.detector->test.paths[row]));
    }
    return markup("<figure><figcaption>{}{}</figcaption><ul class=\"mistakes boxes\">{}</ul></figure>", title,
                  all_shown ? "" : missing_pictures_note, cards);
  }

  const RunRecord& run_;
  Thumbnails& thumbnails_;
  std::vector<std::vector<BoxPair>> pairs_;  // of each test picture
};

}  // namespace

RunDetails detector_details(const ReportedRun& reported, Thumbnails& thumbnails) {
  const RunRecord run = read_run(reported.folder);
  const auto classes = static_cast<int>(run.classes.size());
  const DetectionScores scores = score_detections(run.detector->test.pictures, classes);
  Sheets sheets(run, thumbnails);
  RunDetails details{facts(reported, run)};
  if (!run.origins.signers.empty()) details.html += paragraph(signers_text(*reported.summary));
  details.html += sheets.spread();
  details.html += sheets.mistakes();
  details.add(class_table("the test pictures", run.classes, scores));
  details.add_plots(plots(run, scores));
  const std::string counted = fmt::format("confidence {} and IoU 0.5", counted_confidence);
  details.add(draw_confusion(fmt::format("Confusion matrix, in test boxes at {}.", counted), scores.confusion,
                             with_background(run.classes), MatrixCells::counts));
  details.add(draw_confusion("Normalised confusion matrix, in % of the true class.", scores.confusion,
                             with_background(run.classes), MatrixCells::shares));
  if (const auto& other = run.detector->other_test) {
    details.add(class_table("the other dataset, " + reported.setting("test_dataset"), run.classes,
                            score_detections(other->pictures, classes)));
  }
  details.html += settings_and_provenance(reported, run);
  return details;
}

}  // namespace arsl
