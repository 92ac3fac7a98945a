// The HTML page. Its template escapes nothing, so it is given only Html.
#pragma once

#include <vector>

#include "report/html.h"

namespace arsl {

// The best run of one split.
struct PageAnswer {
  Html split;
  Html settings;
  Html anchor;
  Html test_score;
  Html score_name;
  Html figures;
  Html caveat;
};

struct PageSection {
  Html title;
  Html body;
};

struct PageRun {
  Html anchor;
  Html settings;
  Html split;
  Html name;
  Html figures;
  Html caveat;
  Html body;
  bool best = false;
  bool open = false;
};

struct Page {
  Html title;
  Html subtitle;
  std::vector<Html> commands;
  Html notes;
  std::vector<PageAnswer> answers;
  std::vector<PageSection> sections;
  Html runs_note;
  std::vector<PageRun> runs;
  Html thumbnails;
};

std::string render_page(const Page& page);

}  // namespace arsl
