// The tables whose cells lead to stories.
#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/properties/shared_deadline.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>
#include <set>

#include "matrix.hpp"
#include "sections.hpp"

namespace ackcheck {
namespace {

using enum Span::Style;

constexpr std::size_t kLongestCommand = 1000;  // That is not folded away.

void add_line(Text& text, const Text& line) {
  if (!text.empty()) text.push_back(kBreak);
  text.insert(text.end(), line.begin(), line.end());
}

using Findings = std::vector<const Finding*>;

Findings all_of(const std::vector<Finding>& findings) {
  Findings all;
  for (const Finding& finding : findings) all.push_back(&finding);
  return all;
}

// The findings of each cause, in the order of the first of them.
std::vector<Findings> by_cause(const Findings& findings) {
  std::vector<Findings> groups;
  std::map<std::pair<Cause, bool>, std::size_t> indexes;
  for (const Finding* finding : findings) {
    const auto [entry, is_new] = indexes.try_emplace(
        {finding->trace.violation.cause, finding->accepted.has_value()}, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(finding);
  }
  return groups;
}

// Returns the anchor of the first.
std::string tell(const Findings& group, bool is_asked, Stories& stories) {
  for (const Finding* finding : group) stories.add(*finding, is_asked);
  return stories.add(*group.front(), is_asked);
}

Text cell_text(const MatrixCell& cell, bool is_asked, Stories& stories) {
  Text text;
  for (const Findings& group : by_cause(all_of(cell.findings))) {
    const CauseRow& cause = row_of(group.front()->trace.violation.cause);
    const bool is_accepted = group.front()->accepted.has_value();
    add_line(text, {{fmt::format("{}{}{}", cause.name,
                                 group.size() > 1 ? fmt::format(" ×{}", group.size()) : "",
                                 is_accepted ? " (accepted)" : ""),
                     is_accepted ? Unsure : Bad, tell(group, is_asked, stories),
                     std::string(cause.title)}});
  }
  if (cell.verdict == Verdict::Inconclusive) add_line(text, {{"inconclusive", Unsure}});
  if (cell.is_out_of_time) add_line(text, {{"out of time", Muted}});
  if (!cell.verdict) return {{"–", Muted}};
  if (text.empty()) {
    text = {cell.verdict == Verdict::Holds ? Span{"holds", Good} : Span{"as with no fault", Bad}};
  }
  text.front().is_aside = !is_asked;
  return text;
}

// A row for each cause.
void write_findings(Page& page, const std::string& title, const Findings& findings, bool is_asked,
                    Stories& stories) {
  constexpr std::size_t kMostNamed = 3;
  if (findings.empty()) return;
  TableData table{{"What can happen", "It takes", "Where", "Likely fix"}};
  for (const Findings& group : by_cause(findings)) {
    const Finding& first = *group.front();
    std::vector<std::string> places;
    for (const Finding* finding : group)
      places.push_back(place_words(finding->trace.violation.place));
    const std::vector<Change> remedies = remedies_for(*first.trace.design, with_run(first));
    Text remedy = {{remedies.empty() ? "" : capitalised(remedies.front().what)}};
    if (first.accepted) remedy = {{"Accepted: " + *first.accepted, Unsure}};
    table.rows.push_back({{{std::string(row_of(first.trace.violation.cause).title), Plain,
                            tell(group, is_asked, stories)}},
                          plain(faults_words(first.faults)),
                          plain(listed(shortened(places, kMostNamed))),
                          remedy});
  }
  page.heading(3, title);
  page.table(table);
}

Text finding_text(const Finding& finding, const std::string& anchor) {
  const CauseRow& cause = row_of(finding.trace.violation.cause);
  return {{std::string(cause.title), Plain, anchor},
          {fmt::format(" ({} with {})", name_of(cause.guarantee), faults_words(finding.faults)),
           Muted}};
}

Text worth_text(const Worth& worth, Stories& stories) {
  if (worth.prevents.empty()) {
    return {worth.is_certain ? Span{"Buys nothing here", Muted}
                             : Span{"Not known: the checks were inconclusive", Muted}};
  }
  const Finding& first = worth.prevents.front();
  Text text = finding_text(first, stories.add(first, false, "Without " + worth.removal.what));
  const std::size_t more = by_cause(all_of(worth.prevents)).size() - 1;
  if (more > 0) text.push_back({", and " + counted(more, "other kind"), Muted});
  if (!worth.is_asked) text.insert(text.begin(), {"Not asked about: ", Muted});
  return text;
}

void write_fix(Page& page, const Fix& fix, std::size_t number, const PageOptions& options) {
  page.heading(3, fmt::format("Fix {}: {}", number, counted(fix.changes.size(), "change")));
  TableData changes{{"Change", "What to write"}};
  for (const Change& change : fix.changes) {
    Text lines;
    for (const Edit& edit : change.edits)
      add_line(lines, {{yaml_line(edit), Code}, kBreak, {where_words(edit), Muted}});
    changes.rows.push_back({plain(capitalised(change.what)), lines});
  }
  write_long_table(page, changes);
  const std::vector<Fact> facts = facts_of(fix, options);
  write_facts(page, facts);
  for (const Fact& fact : facts) {
    if (!fact.is_shell) continue;
    const bool is_long = joined(fact.values).size() > kLongestCommand;
    if (is_long && page.is_brief()) continue;
    if (is_long) page.begin_fold(fact.label);
    page.code(fact.values);
    if (is_long) page.end_fold();
  }
}

void write_differences(Page& page, const std::string& title,
                       const std::vector<Difference>& differences, const std::string& design,
                       Stories& stories) {
  if (differences.empty()) return;
  page.heading(3, title);
  TableData table{{"Failure", "Where", "Counts"}};
  for (const auto& [finding, is_asked] : differences) {
    table.rows.push_back(
        {finding_text(finding, stories.add(finding, is_asked, "In " + design)),
         plain(place_words(finding.trace.violation.place)),
         is_asked ? plain("yes") : Text{{"no: neither design asks about it", Muted}}});
  }
  write_long_table(page, table);
}

}  // namespace

std::vector<const Finding*> findings_left_out(const Matrix& matrix) {
  const std::vector<const Finding*> open = open_findings(matrix.report);
  auto known = open |
               ranges::views::transform([](const Finding* it) { return it->trace.violation; }) |
               ranges::to<std::set>;
  Findings findings;
  for (const MatrixRow& row : matrix.rows) {
    if (row.is_asked) continue;
    for (const Guarantee guarantee : guarantees_of(matrix.design).values()) {
      for (const Finding& finding : row.cell(guarantee).findings) {
        if (!finding.accepted && known.insert(finding.trace.violation).second) {
          findings.push_back(&finding);
        }
      }
    }
  }
  return findings;
}

void write_matrix(Page& page, const Matrix& matrix, Stories& stories) {
  page.heading(2, "What breaks it", "faults");
  Findings own;
  for (const GuaranteeReport& report : matrix.report.guarantees) {
    std::ranges::copy(all_of(report.findings), std::back_inserter(own));
  }
  write_findings(page, "With the faults that the design asks about", own, true, stories);
  write_findings(page, "With the faults that the design leaves out", findings_left_out(matrix),
                 false, stories);
  page.heading(3, "Every fault against every guarantee");
  page.paragraph(plain(
      "Each row lets its faults strike at every possible moment. A failure is named by its cause, "
      "which leads to its story. Only the rows and columns that the design asks about count "
      "towards the verdict. A dash means that nothing was found beyond what fewer faults do."));
  const GuaranteeSet asked = guarantees_of(matrix.design);
  TableData table{{"Fault"}};
  for (const GuaranteeRow& row : kGuarantees) {
    table.head.push_back(std::string(row.name) + (asked.contains(row.value) ? "" : " (not asked)"));
  }
  const auto add = [&](const MatrixRow& row, const std::string& label, std::string_view help) {
    std::vector<Text> cells = {{{label, row.is_asked ? Strong : Plain}}};
    if (!row.is_asked) cells.front().push_back({" (not asked)", Muted});
    if (!help.empty() && !page.is_brief()) add_line(cells.front(), {{std::string(help), Muted}});
    for (const GuaranteeRow& guarantee : kGuarantees) {
      cells.push_back(cell_text(row.cell(guarantee.value),
                                row.is_asked && asked.contains(guarantee.value), stories));
    }
    table.rows.push_back(std::move(cells));
  };
  for (const bool is_asked : {true, false}) {
    for (const MatrixRow& row : matrix.rows) {
      if (row.is_asked != is_asked) continue;
      add(row, faults_words(row.faults),
          row.faults.size() == 1 ? row_of(row.faults.front()).help : "");
    }
    const auto has_verdict = [](const MatrixCell& cell) { return cell.verdict.has_value(); };
    if (matrix.other_pairs.is_asked == is_asked &&
        std::ranges::any_of(matrix.other_pairs.cells, has_verdict)) {
      add(matrix.other_pairs, "any two of the design's faults", "");
    }
  }
  page.table(table);
  std::vector<Text> meanings;
  for (const GuaranteeRow& row : kGuarantees)
    meanings.push_back({{std::string(row.name), Strong}, {": " + std::string(row.promise) + "."}});
  page.list(meanings);
}

void write_fixes(Page& page, const Review& review, const PageOptions& options, Stories& stories) {
  page.heading(2, "Fixes", "fixes");
  const FixReport& report = review.fixes;
  if (review.matrix.report.verdict() != Verdict::Violated) {
    page.paragraph(
        plain("With the faults that the design asks about, no failure was found to fix."));
  } else {
    page.paragraph(plain(search_words(report)));
    if (report.fixes.empty() && !report.tried.empty())
      page.paragraph(
          {{"Tried: " + joined(shortened({report.tried.begin(), report.tried.end()}, 40), "; ") +
                ".",
            Muted}});
  }
  for (std::size_t i = 0; i < report.fixes.size(); ++i)
    write_fix(page, report.fixes[i], i + 1, options);
  if (review.protections.empty() && review.protections_skipped == 0) return;
  page.heading(3, "What each protection buys");
  page.paragraph(plain(
      "Each was switched off by itself, and the design checked again: as it asks, then for loss "
      "under any two faults, then for all five guarantees under any one. Two protections that "
      "cover "
      "for each other may both seem to buy nothing."));
  TableData table{{"Protection", "What it prevents"}};
  for (const Worth& worth : review.protections)
    table.rows.push_back({plain(capitalised(worth.removal.what)), worth_text(worth, stories)});
  write_long_table(page, table);
  if (review.protections_skipped > 0) {
    page.paragraph(
        {{fmt::format("Not tried: {}.", counted(review.protections_skipped, "further protection")),
          Muted}});
  }
}

void write_comparison(Page& page, const Comparison& comparison, Stories& stories) {
  page.heading(2, "Comparison", "comparison");
  page.banner({summary_of(comparison)}, comparison.got_worse()  ? Bad
                                        : comparison.is_certain ? Good
                                                                : Unsure);
  write_differences(page, "What got worse", comparison.worse, comparison.after, stories);
  write_differences(page, "What got better", comparison.better, comparison.before, stories);
}

}  // namespace ackcheck
