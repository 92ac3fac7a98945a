#include "report/examples.h"

#include "report/charts.h"
#include "report/results.h"
#include "report/table.h"

namespace arsl {
namespace {

constexpr size_t most_mistakes = 8;
constexpr size_t most_pairs = 4;
constexpr size_t mistakes_a_pair = 3;

using Rows = std::vector<size_t>;  // of the test set

// Cards for test pictures, which remember whether a picture was missing.
class Cards {
 public:
  Cards(const RunRecord& run, Thumbnails& thumbnails)
      : run_(run), thumbnails_(thumbnails), confidences_(run.test.confidences()) {}

  // The most confident first.
  Rows rows_where(bool right) const {
    Rows rows;
    for (size_t i = 0; i < confidences_.size(); ++i) {
      if ((run_.test.labels[i] == run_.test.predicted[i]) == right) rows.push_back(i);
    }
    std::ranges::stable_sort(rows, std::greater(), [&](size_t i) { return confidences_[i]; });
    return rows;
  }

  Html card(size_t row, const Html& under_picture = {}) {
    const Predictions& test = run_.test;
    const auto picture = row < run_.test_files.size() ? thumbnails_.show(run_.test_files[row]) : std::nullopt;
    all_shown_ &= picture.has_value();
    const bool right = test.labels[row] == test.predicted[row];
    return markup("<li{}>{}{}<b>{}</b>{}, {:.0f}%<small>{}</small></li>", right ? " class=right" : "",
                  picture.value_or(Html()), under_picture, caption(test.labels[row]),
                  right ? "right" : "taken for " + caption(test.predicted[row]), 100 * confidences_[row],
                  isolated(test.paths[row]));
  }

  std::string caption(int label) const { return class_caption(run_.classes[label]); }

  Html figure(std::string_view title, const Html& content) const {
    return markup("<figure><figcaption>{}{}</figcaption>{}</figure>", title,
                  all_shown_ ? "" : missing_pictures_note, content);
  }

 private:
  const RunRecord& run_;
  Thumbnails& thumbnails_;
  std::vector<float> confidences_;
  bool all_shown_ = true;
};

template <typename Item>
std::span<const Item> at_most(size_t count, const std::vector<Item>& items) {
  return std::span(items).first(std::min(items.size(), count));
}

Html card_list(const Html& cards) { return markup("<ul class=mistakes>{}</ul>", cards); }

}  // namespace

Html confident_mistakes(const RunRecord& run, Thumbnails& thumbnails) {
  Cards cards(run, thumbnails);
  const Rows wrong = cards.rows_where(false);
  if (wrong.empty()) return paragraph("Every test picture is right.");
  Html list;
  for (const size_t row : at_most(most_mistakes, wrong)) list += cards.card(row);
  return cards.figure(fmt::format("The most confident of {}.", count_of(wrong.size(), "mistake")),
                      card_list(list));
}

Html confused_pairs(const RunRecord& run, Thumbnails& thumbnails) {
  const Predictions& test = run.test;
  Cards cards(run, thumbnails);
  std::vector<Rows> pairs = group_by(
      cards.rows_where(false), [&](size_t row) { return std::pair(test.labels[row], test.predicted[row]); });
  if (pairs.empty() || run.test_files.empty()) return {};
  std::ranges::stable_sort(pairs, std::greater(), [](const Rows& rows) { return rows.size(); });
  const Rows right = cards.rows_where(true);
  Html panels;
  for (const Rows& rows : at_most(most_pairs, pairs)) {
    const int label = test.labels[rows.front()];
    const int predicted = test.predicted[rows.front()];
    Html list;
    // Spread out, since neighbours in confidence are often frames of one burst.
    const size_t shown = std::min(rows.size(), mistakes_a_pair);
    for (size_t i = 0; i < shown; ++i) list += cards.card(rows[i * rows.size() / shown]);
    const auto typical = std::ranges::find(right, predicted, [&](size_t row) { return test.labels[row]; });
    if (typical != right.end()) list += cards.card(*typical);
    panels +=
        markup("<div><h4>{} as {}: {} of {}</h4>{}</div>", cards.caption(label), cards.caption(predicted),
               rows.size(), std::ranges::count(test.labels, label), card_list(list));
  }
  return cards.figure("The most confused pairs, each with a picture of the class that was answered.",
                      markup("<div class=pair>{}</div>", panels));
}

Html activation_map_cards(const RunRecord& run, Thumbnails& thumbnails) {
  if (run.activation_maps.empty()) return {};
  Cards cards(run, thumbnails);
  Html right;
  Html wrong;
  for (const auto& [row, file] : run.activation_maps) {
    (run.test.labels[row] == run.test.predicted[row] ? right : wrong) +=
        cards.card(row, thumbnails.show(file).value_or(Html()));
  }
  return cards.figure(
      "What the model looks at. Under each picture is the network's input, red where it most favours the "
      "answer "
      "given and blue where least (Grad-CAM).",
      card_list(right += wrong));
}

}  // namespace arsl
