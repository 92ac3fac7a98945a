#include "report/charts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>

namespace arsl {
namespace {

// A plot's units are about half a pixel, so that whole numbers are exact enough.
constexpr int plot_left = 104;
constexpr int plot_right = 930;
constexpr int plot_top = 16;
constexpr int plot_bottom = 520;
constexpr double thinning_tolerance = 1.2;
constexpr size_t longest_caption = 18;

std::string colour_of(size_t index) {
  constexpr std::array palette = {"#2563a8", "#d9691a", "#1f8a5b", "#c2304a", "#7a52b3",
                                  "#8a5a3c", "#cf5aa8", "#4b5563", "#8f8f14", "#149bb0"};
  constexpr size_t golden_angle = 137;
  if (index < palette.size()) return palette.at(index);
  return fmt::format("hsl({} 60% {}%)", index * golden_angle % 360, 34 + index % 3 * 9);
}

struct Axis {
  double low = 0;
  double high = 1;
  double step = 0.2;

  int place(double value, int from, int to) const {
    return static_cast<int>(std::lround(from + (to - from) * (value - low) / (high - low)));
  }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (auto i = std::lround(std::ceil(low / step - 1e-6)); i * step <= high + step * 1e-6; ++i) {
      values.push_back(i * step);
    }
    return values;
  }
};

// About five steps of 1, 2 or 5 times a power of ten.
Axis fitted_axis(double low, double high, bool whole) {
  if (high - low < 1e-6 * std::max(1.0, std::abs(high))) high = low + std::max(1.0, std::abs(low) / 100);
  const double rough = (high - low) / 6;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
  if (whole) return {low, high, std::max(step, 1.0)};
  return {std::floor(low / step) * step, std::ceil(high / step) * step, step};
}

struct Frame {
  Axis x;
  Axis y;

  cv::Point place(Point point) const {
    return {x.place(point.x, plot_left, plot_right), y.place(point.y, plot_bottom, plot_top)};
  }
};

std::optional<Frame> frame_of(const Plot& plot) {
  std::vector<Point> all;
  for (const Series& series : plot.series) all.insert(all.end(), series.points.begin(), series.points.end());
  if (all.empty()) return std::nullopt;
  if (plot.unit_square) return Frame();
  const auto [left, right] = std::ranges::minmax(all, {}, &Point::x);
  const auto [lowest, highest] = std::ranges::minmax(all, {}, &Point::y);
  return Frame{fitted_axis(left.x, right.x, plot.whole_x), fitted_axis(lowest.y, highest.y, false)};
}

Html draw_axes(const Plot& plot, const Frame& frame) {
  Html grid;
  Html texts;
  for (const double tick : frame.x.ticks()) {
    const int x = frame.place({tick, frame.y.low}).x;
    grid += markup("M{} {}V{}", x, plot_top, plot_bottom);
    texts += markup("<text x={} y={}>{:g}</text>", x, plot_bottom + 32, tick);
  }
  for (const double tick : frame.y.ticks()) {
    const int y = frame.place({frame.x.low, tick}).y;
    grid += markup("M{} {}H{}", plot_left, y, plot_right);
    texts += markup("<text class=end x={} y={}>{:g}</text>", plot_left - 12, y + 8, tick);
  }
  texts += markup("<text x={} y={}>{}</text>", (plot_left + plot_right) / 2, plot_bottom + 68, plot.x_name);
  texts += markup("<text transform=\"translate(22 {})rotate(-90)\">{}</text>", (plot_top + plot_bottom) / 2,
                  plot.y_name);
  if (plot.marker) {
    texts += markup("<path class=marker d=\"M{} {}V{}\"/>", frame.place({*plot.marker, frame.y.low}).x,
                    plot_top, plot_bottom);
  }
  return markup("<path class=grid d=\"{}\"/>{}", grid, texts);
}

Html path_through(const Series& series, const Frame& frame) {
  std::vector<cv::Point> points;
  points.reserve(series.points.size());
  for (const Point point : series.points) points.push_back(frame.place(point));
  Html path;
  if (series.style == Series::Style::dots || points.size() == 1) {
    for (const cv::Point point : points) path += markup("M{} {}h0", point.x, point.y);
    return path;
  }
  std::vector<cv::Point> kept;
  cv::approxPolyDP(points, kept, thinning_tolerance, false);
  for (const cv::Point point : kept)
    path += markup("{}{} {}", path.source.empty() ? 'M' : ' ', point.x, point.y);
  return path;
}

Html draw_series(const Series& series, const Frame& frame) {
  constexpr std::array<std::string_view, 4> classes = {"line", "faint", "grey", "dots"};
  const auto style = series.points.size() == 1 ? Series::Style::dots : series.style;
  return markup("<path class={} stroke=\"{}\" d=\"{}\"><title>{}</title></path>",
                classes.at(static_cast<size_t>(style)), colour_of(series.colour), path_through(series, frame),
                series.name);
}

// At the median, which a few stray dots do not move.
Html name_dots(const Series& series, const Frame& frame) {
  std::vector<Point> points = series.points;
  const auto median = [&](double Point::* axis) {
    std::ranges::nth_element(points, points.begin() + points.size() / 2, {}, axis);
    return points[points.size() / 2].*axis;
  };
  const cv::Point middle = frame.place({median(&Point::x), median(&Point::y)});
  return markup("<text class=tag x={} y={}>{}</text>", middle.x, middle.y + 8, series.name);
}

bool starts_code_point(char byte) { return (byte & 0xC0) != 0x80; }

std::string shortened(const std::string& text) {
  size_t letters = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (starts_code_point(text[i]) && ++letters > longest_caption) return text.substr(0, i) + "…";
  }
  return text;
}

struct MatrixLayout {
  int cell;
  int margin;  // for the captions, on the left and on top
  int font;    // of the counts
};

MatrixLayout lay_out(const Confusion& confusion, const std::vector<Class>& classes) {
  size_t largest = 1;
  for (const auto& row : confusion) largest = std::max(largest, std::ranges::max(row));
  int longest = 0;
  for (const Class& label : classes) {
    const auto letters = std::ranges::count_if(shortened(label.name) + label.letter, starts_code_point);
    longest = std::max(longest, static_cast<int>(letters));
  }
  const int cell = classes.size() <= 16 ? 38 : 25;
  const auto digits = static_cast<int>(std::to_string(largest).size());
  return {cell, 52 + 7 * longest, std::min({13, cell / 2, cell * 3 / (2 * digits)})};
}

// Mistakes are shaded by the square root of their share, or rare ones would not show.
Html draw_count(size_t count, double share, bool right, cv::Point corner, int cell) {
  const double strength = 0.1 + 0.9 * (right ? share : std::sqrt(share));
  return markup(
      "<path class={0} opacity={1:.2f} d=\"M{2} {3}h{4}v{4}h-{4}\"/><text{5} x={6} y={7}>{8}</text>",
      right ? "hit" : "miss", strength, corner.x, corner.y, cell, strength > 0.65 ? " class=light" : "",
      corner.x + cell / 2, corner.y + cell / 2 + 4, count);
}

Html draw_counts(const Confusion& confusion, int cell) {
  Html html;
  for (int row = 0; row < std::ssize(confusion); ++row) {
    const double support = std::accumulate(confusion[row].begin(), confusion[row].end(), 0.0);
    for (int column = 0; column < std::ssize(confusion); ++column) {
      const size_t count = confusion[row][column];
      if (count > 0)
        html += draw_count(count, count / support, row == column, {column * cell, row * cell}, cell);
    }
  }
  return html;
}

}  // namespace

std::string class_caption(const Class& label) {
  const auto isolate = [](const std::string& text) { return "\u2068" + text + "\u2069"; };
  const bool one_word = label.letter.empty() || label.letter == label.name;
  return isolate(shortened(label.name)) + (one_word ? "" : " (" + isolate(label.letter) + ')');
}

Html draw_plot(const Plot& plot) {
  const std::optional<Frame> frame = frame_of(plot);
  if (!frame) return {};
  Html marks;
  Html tags;
  Html legend;
  for (const Series& series : plot.series) {
    if (series.points.empty()) continue;
    marks += draw_series(series, *frame);
    if (series.style == Series::Style::dots) tags += name_dots(series, *frame);
    if (series.style == Series::Style::line || series.style == Series::Style::dots) {
      legend +=
          markup("<span><i style=\"background:{}\"></i>{}</span>", colour_of(series.colour), series.name);
    }
  }
  return markup(
      "<figure class=plot><figcaption>{0}</figcaption><svg viewBox=\"0 0 960 600\" role=img "
      "aria-label=\"{0}\">"
      "{1}{2}{3}</svg><div class=legend>{4}</div></figure>\n",
      plot.title, draw_axes(plot, *frame), marks, tags, legend);
}

Html draw_confusion(const Confusion& confusion, const std::vector<Class>& classes) {
  const auto [cell, margin, font] = lay_out(confusion, classes);
  const int side = cell * static_cast<int>(classes.size());
  Html grid;
  for (int at = 0; at <= side; at += cell) grid += markup("M{0} 0V{1}M0 {0}H{1}", at, side);
  Html rows;
  Html columns;
  for (size_t i = 0; i < classes.size(); ++i) {
    const size_t middle = i * cell + cell / 2 + 4;
    rows += markup("<text x=-6 y={}>{}</text>", middle, class_caption(classes[i]));
    columns += markup("<text x=6 y={}>{}</text>", middle, class_caption(classes[i]));
  }
  const int whole = margin + side + 2;
  return markup(
      "<figure><figcaption>Confusion matrix of the test pictures, shaded by share of the true "
      "class.</figcaption>"
      "<div class=scroll><svg class=matrix role=img aria-label=\"Confusion matrix\" viewBox=\"-{0} -{0} {1} "
      "{1}\" "
      "style=\"max-width:{1}px;--least:{2}px\"><path class=grid d=\"{3}\"/><g font-size={4}>{5}</g>"
      "<g class=end>{6}</g><g class=start transform=\"rotate(-90)\">{7}</g>"
      "<text class=title x={8} y=-{9}>Predicted</text>"
      "<text class=title transform=\"rotate(-90)\" x=-{8} y=-{9}>True</text></svg></div></figure>\n",
      margin, whole, whole * 4 / 5, grid, font, draw_counts(confusion, cell), rows, columns, side / 2,
      margin - 14);
}

}  // namespace arsl
