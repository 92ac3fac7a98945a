#include "report/run_details.h"

#include <fmt/ranges.h>

#include <numeric>

#include "core/progress.h"
#include "report/charts.h"
#include "report/examples.h"
#include "report/score_tables.h"
#include "report/trust_sections.h"

namespace arsl {
namespace {

constexpr size_t most_dots = 1500;
constexpr size_t most_coloured_curves = 10;
constexpr size_t weakest_coloured_curves = 5;

using CurvesByClass = std::vector<std::optional<ClassCurves>>;

Html fact(std::string_view name, std::string_view value, std::string_view note = "") {
  return markup("<div><dt>{}</dt><dd>{} <small>{}</small></dd></div>", name, isolated(value), isolated(note));
}

Html time_facts(const ReportedRun& reported, const RunRecord& run) {
  Html html;
  for (const auto& [stage, seconds] : run.seconds) html += fact("Time to " + stage, format_duration(seconds));
  if (run.classify) {
    const Cell time = classify_time_cell({&reported});
    html += fact("Time to classify", time.text,
                 fmt::format("{}; {} of {} pictures timed", time.note, with_commas(run.classify->measured),
                             with_commas(run.test.labels.size())));
  }
  return html;
}

Html trust_facts(const Trust& trust, double temperature) {
  Html html = fact("95% interval", interval_text(trust.test), "resampling " + groups_text(trust));
  html += fact("Leaked, %", leakage_text(trust), "with a near-duplicate in training");
  if (trust.novel) {
    html += fact("Accuracy on the rest", percent(trust.novel->accuracy) + '%',
                 count_of(trust.novel->pictures, "novel picture"));
  }
  html += fact("Signer-independent", independence_text(trust));
  return html += fact("Calibration error", percent(trust.ece) + '%',
                      fmt::format("at temperature {:.3g}", temperature));
}

Html facts(const ReportedRun& reported, const RunRecord& run) {
  const RunSummary& summary = *reported.summary;
  const std::string_view caveat = reported.random_weights ? "random weights" : "";
  Html html = fact("Test accuracy", percent(summary.test.accuracy) + '%', caveat);
  html += trust_facts(summary.trust, run.temperature);
  html += fact("Validation accuracy", percent(summary.val_accuracy) + '%', caveat);
  html += fact("1-vs-rest accuracy", percent(summary.test.one_vs_rest_accuracy) + '%', caveat);
  html += fact("Pictures",
               fmt::format("{} / {} / {}", with_commas(run.training_pictures),
                           with_commas(summary.validation_pictures), with_commas(summary.test.pictures)),
               "training / validation / test");
  html += fact("Parameters", with_commas(run.parameters), megabytes(run.parameters) + " MB");
  if (!run.history.empty())
    html += fact("Epoch kept", fmt::format("{} of {}", run.best_epoch, run.history.size()));
  if (run.hands_missed > 0)
    html += fact("No hand found in", count_of(run.hands_missed, "picture"), "kept whole");
  return markup("<dl class=facts>{}{}</dl>", html, time_facts(reported, run));
}

Row rate_cells(Cell label, const Rates& rates, size_t support) {
  Row row = {std::move(label), {with_commas(support)}};
  for (const double rate : {rates.precision, rates.recall, rates.f1, rates.specificity, rates.g_measure}) {
    row.push_back({percent(rate)});
  }
  return row;
}

// The means of the areas are over the classes that have curves.
void add_area_columns(Table& table, const Scores& scores, const CurvesByClass& curves,
                      Curve ClassCurves::* kind) {
  std::vector<double> areas;
  double weighted = 0;
  for (size_t i = 0; i < curves.size(); ++i) {
    table.body[i].push_back({curves[i] ? percent((*curves[i].*kind).area) : "–"});
    if (!curves[i]) continue;
    areas.push_back((*curves[i].*kind).area);
    weighted += areas.back() * scores.per_class[i].support / scores.pictures;
  }
  table.foot[0].push_back({areas.empty() ? "–" : percent(spread_of(areas).mean)});
  table.foot[1].push_back({areas.empty() ? "–" : percent(weighted)});
}

Html class_table(std::string caption, const RunRecord& run, const Scores& scores,
                 const CurvesByClass& curves) {
  Table table{std::move(caption),
              {heading_row({"Class"}, {"Support", "Precision", "Recall", "F1", "Specificity", "G-measure",
                                       "ROC area", "PR area"})}};
  for (size_t i = 0; i < run.classes.size(); ++i) {
    const auto& [name, letter] = run.classes[i];
    table.body.push_back(rate_cells(label_cell(name, letter == name ? "" : letter), scores.per_class[i],
                                    scores.per_class[i].support));
  }
  table.foot = {rate_cells(label_cell("Macro mean"), scores.macro, scores.pictures),
                rate_cells(label_cell("Weighted mean"), scores.weighted, scores.pictures)};
  add_area_columns(table, scores, curves, &ClassCurves::roc);
  add_area_columns(table, scores, curves, &ClassCurves::precision_recall);
  return to_html(table);
}

CurvesByClass curves_of(const Predictions& set, size_t classes) {
  CurvesByClass curves;
  for (size_t i = 0; i < classes; ++i)
    curves.push_back(class_curves(set.labels, set.probabilities, static_cast<int>(i)));
  return curves;
}

Html history_plot(const RunRecord& run, std::string title, const std::string& figure, double scale) {
  Plot plot{.title = std::move(title), .x_name = "Epoch; the dashed one was kept", .whole_x = true};
  if (run.best_epoch > 0) plot.marker = run.best_epoch;
  for (const auto& [prefix, name] : {std::pair("train_", "training"), std::pair("val_", "validation")}) {
    Series series{.name = name, .colour = plot.series.size()};
    const std::string key = prefix + figure;
    for (size_t i = 0; i < run.history.size(); ++i) {
      if (run.history[i].contains(key)) series.points.push_back({i + 1.0, scale * run.history[i].at(key)});
    }
    plot.series.push_back(std::move(series));
  }
  return draw_plot(plot);
}

// With many classes, only the weakest get a colour and a place in the legend.
Html curves_plot(Plot plot, const RunRecord& run, const CurvesByClass& curves, Curve ClassCurves::* kind) {
  std::vector<size_t> order;
  for (size_t i = 0; i < curves.size(); ++i) {
    if (curves[i]) order.push_back(i);
  }
  const bool few = order.size() <= most_coloured_curves;
  if (!few) {
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return (*curves[i].*kind).area; });
    plot.title += fmt::format(", naming the {} weakest", weakest_coloured_curves);
  }
  for (size_t rank = 0; rank < order.size(); ++rank) {
    const Curve& curve = *curves[order[rank]].*kind;
    const size_t from_weakest = order.size() - 1 - rank;
    plot.series.push_back(
        {fmt::format("{}: {}", class_caption(run.classes[order[rank]]), percent(curve.area)), curve.corners,
         few ? rank : from_weakest,
         few || from_weakest < weakest_coloured_curves ? Series::Style::line : Series::Style::grey});
  }
  plot.unit_square = true;
  return draw_plot(plot);
}

Html codes_plot(const RunRecord& run) {
  if (!run.codes) return {};
  Plot plot{"The autoencoder's codes of the test pictures", "First principal component", "Second component"};
  for (const Class& label : run.classes) {
    plot.series.push_back({class_caption(label), {}, plot.series.size(), Series::Style::dots});
  }
  // Thinned within each class, so that none drops out.
  const size_t stride = run.codes->rows() / most_dots + 1;
  std::vector<size_t> seen(run.classes.size());
  for (size_t i = 0; i < run.codes->rows(); ++i) {
    const int label = run.test.labels[i];
    if (seen[label]++ % stride == 0)
      plot.series[label].points.push_back({run.codes->row(i)[0], run.codes->row(i)[1]});
  }
  return draw_plot(plot);
}

Html confidence_plots(const Predictions& test) {
  const Hits hits = test.hits();
  const std::vector<float> confidences = test.confidences();
  Html html = draw_plot({.title = "Reliability: the test pictures in ten bins of confidence",
                         .x_name = "Mean confidence",
                         .y_name = "Accuracy",
                         .series = {{"perfect", {{0, 0}, {1, 1}}, 0, Series::Style::grey},
                                    {"this run", reliability(hits, confidences).bins}},
                         .unit_square = true});
  std::vector<Point> coverage = accuracy_by_coverage(hits, confidences);
  for (Point& point : coverage) point = {100 * point.x, 100 * point.y};
  return html += draw_plot({.title = "Accuracy against coverage, if only the surest answers are given",
                            .x_name = "Test pictures answered, %",
                            .y_name = "Accuracy, %",
                            .series = {{"this run", coverage}}});
}

Html plots(const RunRecord& run, const CurvesByClass& curves) {
  Html html = history_plot(run, "Loss", "loss", 1);
  html += history_plot(run, "Accuracy, %", "accuracy", 100);
  html += history_plot(run, "Reconstruction loss", "reconstruction_loss", 1);
  html += codes_plot(run);
  html += curves_plot({"ROC of each class, with its area", "False positive rate", "True positive rate"}, run,
                      curves, &ClassCurves::roc);
  html += curves_plot({"Precision and recall of each class, with the area", "Recall", "Precision"}, run,
                      curves, &ClassCurves::precision_recall);
  html += confidence_plots(run.test);
  return markup("<div class=pair>{}</div>", html);
}

Html other_test(const ReportedRun& reported, const RunRecord& run) {
  if (!run.other_test) return {};
  const Predictions& set = *run.other_test;
  const Scores scores = score(set.labels, set.predicted, static_cast<int>(run.classes.size()));
  return class_table(fmt::format("On the other dataset, {}: accuracy {}%{}. Each class, %.",
                                 reported.setting("test_dataset"), percent(scores.accuracy),
                                 reported.random_weights ? " with random weights" : ""),
                     run, scores, curves_of(set, run.classes.size()));
}

Html listing(std::string_view title, const std::map<std::string, std::string>& entries) {
  Html html;
  for (const auto& [key, value] : entries) {
    if (!value.empty()) html += markup("<div><dt>{}</dt><dd>{}</dd></div>", key, isolated(value));
  }
  return markup("<figure><figcaption>{}</figcaption><dl class=listing>{}</dl></figure>", title, html);
}

}  // namespace

Html run_details(const ReportedRun& reported, bool best, Thumbnails& thumbnails) {
  const RunRecord run = read_run(reported.folder);
  const Scores scores = score(run.test.labels, run.test.predicted, static_cast<int>(run.classes.size()));
  const CurvesByClass curves = curves_of(run.test, run.classes.size());
  Html html = facts(reported, run);
  if (!run.members.empty()) html += paragraph(fmt::format("Members: {}.", fmt::join(run.members, ", ")));
  if (!run.origins.signers.empty()) html += paragraph(signers_text(reported.summary->trust));
  html += activation_map_cards(run, thumbnails);
  if (best || !run.activation_maps.empty()) html += confused_pairs(run, thumbnails);
  html += draw_confusion(scores.confusion, run.classes);
  html += class_table("Each class against the rest on the test pictures, %. Recall is sensitivity.", run,
                      scores, curves);
  html += plots(run, curves);
  html += confident_mistakes(run, thumbnails);
  html += other_test(reported, run);
  html += listing("Settings", reported.settings);
  html += listing("Provenance", run.provenance);
  return html;
}

}  // namespace arsl
