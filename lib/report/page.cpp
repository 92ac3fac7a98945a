#include "report/page.h"

#include <embedded_template.h>

#include <inja/inja.hpp>

template <>
struct nlohmann::adl_serializer<arsl::Html> {
  static void to_json(json& value, const arsl::Html& html) { value = html.source; }
};

namespace arsl {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(PageAnswer, split, settings, anchor, test_score, score_name,
                                                  figures, caveat)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(PageSection, title, body)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(PageRun, anchor, settings, split, name, figures, caveat,
                                                  body, best, open)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(Page, title, subtitle, commands, notes, answers, sections,
                                                  runs_note, runs, thumbnails)

std::string render_page(const Page& page) {
  nlohmann::json data = page;
  data["figure_style"] = figure_style;
  data["style"] = page_style;
  return inja::render(page_template, data);
}

}  // namespace arsl
