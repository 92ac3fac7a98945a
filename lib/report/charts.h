// Figures as SVG.
#pragma once

#include "core/labels.h"
#include "metrics/classification.h"
#include "metrics/curves.h"
#include "report/figure.h"

namespace arsl {

struct Series {
  // Faint and grey ones show their name only on hover. Dots are named at their middle too. Bold is black.
  enum class Style { line, faint, grey, dots, bold };

  std::string name;
  std::vector<Point> points;
  size_t colour = 0;
  Style style = Style::line;
};

struct Plot {
  std::string title;
  std::string x_name;
  std::string y_name;
  std::vector<Series> series;    // later ones are drawn on top
  bool whole_x = false;          // x counts epochs or trials
  bool unit_square = false;      // both axes run from 0 to 1, rather than fitting the points
  std::optional<double> marker;  // a dashed line at this x
};

// Nothing if there are no points. Lines are thinned to what the eye can tell apart.
Figure draw_plot(const Plot& plot);

// Shares are percentages of the row. Either way, cells are shaded by them.
enum class MatrixCells { counts, shares };

Figure draw_confusion(const std::string& title, const Confusion& confusion, const std::vector<Class>& classes,
                      MatrixCells cells);

// The name and the letter as plain text, each isolated so that it keeps its own direction.
std::string class_caption(const Class& label);

}  // namespace arsl
