#include "report/sections.h"

#include <fmt/ranges.h>

#include "core/text.h"
#include "report/charts.h"
#include "report/score_tables.h"
#include "report/trust_sections.h"

namespace arsl {
namespace {

constexpr size_t most_listed_splits = 60;
constexpr size_t most_named_failures = 4;

// The members' labels, by the settings in which they differ. A member that the results lack goes by its id.
std::vector<Entrant> members_of(const ReportedStudy& study, const ReportedRun& vote) {
  const Texts& ids = vote.summary->record.members;
  const Texts keys = differing_keys(finished(study.find(ids)));
  std::vector<Entrant> members;
  for (const std::string& id : ids) {
    const Runs found = finished(study.find({id}));
    const std::string label = found.empty() ? "" : describe_settings(*found.front(), keys);
    members.push_back({{label.empty() ? id : label}, found});
  }
  return members;
}

// Equal for votes that differ only in their method, fold or seed.
Texts committee_of(const ReportedStudy& study, const ReportedRun& vote) {
  Texts identity;
  for (const Entrant& member : members_of(study, vote)) identity.push_back(member.labels.front());
  for (const auto& [key, value] : vote.settings) {
    if (key != "vote" && !is_repeat_key(key)) identity.push_back(key + '=' + value);
  }
  return identity;
}

Section vote_section(const ReportedStudy& study, const Runs& votes) {
  std::vector<Entrant> entrants = members_of(study, *votes.front());
  for (const ReportedRun* vote : votes) {
    const std::vector<Entrant> members = members_of(study, *vote);
    for (size_t i = 0; i < members.size(); ++i) {
      for (const ReportedRun* run : members[i].runs) {
        if (std::ranges::count(entrants[i].runs, run) == 0) entrants[i].runs.push_back(run);
      }
    }
  }
  Section section{fmt::format("{}Vote of {}", study.prefix, count_of(entrants.size(), "network"))};
  if (std::ranges::any_of(entrants, [](const Entrant& member) { return member.runs.empty(); })) {
    section.notes.emplace_back("A member without figures is not among the reported folders.");
  }
  const std::vector<Runs> methods = group_by_keys(votes, {"vote"});
  for (const Runs& method : methods)
    entrants.push_back({{method.front()->setting("vote") + " vote"}, method, true});
  const size_t repeats = methods.front().size();
  section.notes.push_back(fmt::format(
      "On {}.{}", describe_split(*votes.front()),
      repeats == 1 ? "" : fmt::format(" ± is the standard deviation over {} folds or seeds.", repeats)));
  section.tables = {scores_table({"Member"}, entrants)};
  return section;
}

using Searches = std::vector<const SearchRecord*>;

// The lowest error so far, after each of `trials` trials; a shorter search keeps its last.
std::vector<double> convergence(const SearchRecord& search, size_t trials) {
  std::vector<double> errors;
  double lowest = search.trials.front().validation_error;
  for (size_t i = 0; i < trials; ++i) {
    if (i < search.trials.size()) lowest = std::min(lowest, search.trials[i].validation_error);
    errors.push_back(lowest);
  }
  return errors;
}

void plot_method(Plot& plot, const Searches& repeats, size_t colour) {
  size_t trials = 0;
  for (const SearchRecord* search : repeats) trials = std::max(trials, search->trials.size());
  std::vector<double> mean(trials);
  const auto steps = [](const std::vector<double>& errors) {
    std::vector<Point> points;
    for (size_t i = 0; i < errors.size(); ++i) {
      if (i > 0) points.push_back({i + 1.0, points.back().y});
      points.push_back({i + 1.0, 100 * errors[i]});
    }
    return points;
  };
  for (const SearchRecord* search : repeats) {
    const std::vector<double> errors = convergence(*search, trials);
    for (size_t i = 0; i < trials; ++i) mean[i] += errors[i] / repeats.size();
    if (repeats.size() > 1)
      plot.series.push_back({search->method, steps(errors), colour, Series::Style::faint});
  }
  const std::string name = repeats.front()->method;
  plot.series.push_back({repeats.size() == 1 ? name : fmt::format("{}, mean of {}", name, repeats.size()),
                         steps(mean), colour});
}

// What the study's grids set for this search: the keys that make it a repeat, or else all the others.
std::string describe_base(const ReportedStudy& study, const SearchRecord& search, bool repeat_keys) {
  Texts keys;
  for (const Grid& grid : study.record.grids) {
    for (const std::string& key : grid.keys) {
      if (is_repeat_key(key) == repeat_keys && std::ranges::count(search.keys, key) == 0) add_once(keys, key);
    }
  }
  const Runs run = study.find({search.run});
  return run.empty() ? "" : describe_settings(*run.front(), keys);
}

// A searched width is stored as a list of one, such as [64].
std::optional<double> number_in(std::string setting) {
  std::erase_if(setting, [](char letter) { return letter == '[' || letter == ']'; });
  return parse_number(setting);
}

Row best_trial_row(const ReportedStudy& study, const SearchRecord& search) {
  const auto best = std::ranges::min_element(search.trials, {}, &Trial::validation_error);
  const Runs run = study.find({search.run});
  const std::string repeat = describe_base(study, search, true);
  Row row = {label_cell(search.method + (repeat.empty() ? "" : ", " + repeat))};
  for (size_t i = 0; i < best->values.size() && i < search.keys.size(); ++i) {
    // Several trials can share the lowest error, and only the run tells which of them was kept.
    const auto kept = run.empty() ? std::nullopt : number_in(run.front()->setting(search.keys[i]));
    row.push_back({fmt::format("{:.4g}", kept.value_or(best->values[i]))});
  }
  row.push_back({percent(best->validation_error)});
  row.push_back({fmt::format("{} of {}", best - search.trials.begin() + 1, search.trials.size())});
  append(row, accuracy_cells(run));
  return row;
}

Section search_section(const ReportedStudy& study, const Searches& searches) {
  Texts columns = searches.front()->keys;
  columns.insert(columns.end(), {"Val. error", "First at trial", "Val.", "Test"});
  Table best{"The best settings of each search, with their error and accuracy, %.",
             {heading_row({"Method"}, columns)}};
  Plot plot{.title = "Best validation error so far, %", .x_name = "Trials", .whole_x = true};
  std::vector<Entrant> methods;
  for (const Searches& repeats :
       group_by(searches, [](const SearchRecord* search) { return search->method; })) {
    plot_method(plot, repeats, methods.size());
    Texts ids;
    for (const SearchRecord* search : repeats) {
      best.body.push_back(best_trial_row(study, *search));
      ids.push_back(search->run);
    }
    methods.push_back({{repeats.front()->method}, study.find(ids)});
  }
  const std::string base = describe_base(study, *searches.front(), false);
  Section section{.title = study.prefix + "Search for settings" + (base.empty() ? "" : ": " + base),
                  .tables = full_tables({"Method"}, methods),
                  .plots = {draw_plot(plot)}};
  section.tables.push_back(best);
  if (methods.size() < searches.size()) {
    section.notes.emplace_back("± is the standard deviation over a method's repeated searches.");
  }
  return section;
}

}  // namespace

std::string name_split(const ReportedRun& run, const Results& results) {
  const std::string more = describe_settings(run, results.split_keys);
  return describe_split(run) + (more.empty() ? "" : ", " + more);
}

std::string name_run(const ReportedRun& run, const Results& results) {
  Texts keys = {"backbone"};
  for (const std::string& key : results.swept_keys) {
    if (!shapes_split(key)) add_once(keys, key);
  }
  const std::string settings = describe_settings(run, keys);
  return settings.empty() ? run.name : settings;
}

Runs listed_splits(const Results& results, Section& section) {
  if (results.best.size() <= most_listed_splits) return results.best;
  section.notes.push_back(fmt::format("The first {} of {} splits; summary.json has them all.",
                                      most_listed_splits, with_commas(results.best.size())));
  return {results.best.begin(), results.best.begin() + most_listed_splits};
}

Section answer_section(const Results& results) {
  Section section{"Best by validation"};
  if (results.best.empty()) {
    section.notes = {"No run has finished."};
    return section;
  }
  const bool with_map50 = has_detector(results.best);
  Table table{fmt::format("The {} and macro F1, %, of the run that validates best on each split.",
                          score_name(results.best)),
              {heading_row({"Split", "Settings", "Run"}, {"Val.", "Test", "F1"})}};
  if (with_map50) table.head.back().push_back({"Test mAP@0.5"});
  for (const ReportedRun* run : listed_splits(results, section)) {
    Row& row =
        table.body.emplace_back(label_cells({name_split(*run, results), name_run(*run, results), run->name}));
    append(row, accuracy_cells({run}));
    row.push_back({percent(macro_f1(*run->summary))});
    if (with_map50) row.push_back(map50_cell(*run->summary));
  }
  section.tables = {table};
  return section;
}

std::vector<Section> vote_sections(const ReportedStudy& study) {
  std::vector<Section> sections;
  const auto committee = [&](const ReportedRun* vote) { return committee_of(study, *vote); };
  for (const Runs& votes : group_by(finished(study.find(study.record.votes)), committee)) {
    sections.push_back(vote_section(study, votes));
  }
  return sections;
}

std::vector<Section> search_sections(const ReportedStudy& study) {
  Searches searches;
  for (const SearchRecord& search : study.record.searches) {
    if (!search.trials.empty()) searches.push_back(&search);
  }
  std::vector<Section> sections;
  const auto problem = [&](const SearchRecord* search) {
    return std::pair(search->keys, describe_base(study, *search, false));
  };
  for (const Searches& group : group_by(searches, problem)) sections.push_back(search_section(study, group));
  return sections;
}

std::optional<Section> failure_section(const Results& results) {
  Runs failed;
  for (const ReportedRun& run : results.runs) {
    if (!run.reason.empty()) failed.push_back(&run);
  }
  if (failed.empty()) return std::nullopt;
  Section section{"Runs that failed"};
  for (const Runs& alike : group_by(failed, [](const ReportedRun* run) { return run->reason; })) {
    Texts names;
    for (const ReportedRun* run : alike)
      names.push_back(names.size() < most_named_failures ? run->name : "…");
    names.resize(std::min(names.size(), most_named_failures + 1));
    section.notes.push_back(fmt::format("{} ({}): {}", count_of(alike.size(), "run"), fmt::join(names, ", "),
                                        alike.front()->reason));
  }
  return section;
}

}  // namespace arsl
