// The order of a review's sections, its summary and its small print.
#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/properties/shared_deadline.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <set>
#include <sstream>

#include "sections.hpp"

namespace ackcheck {
namespace {

using enum Span::Style;

constexpr std::size_t kMostRows = 25;
constexpr std::size_t kMostChangesNamed = 3;

std::string lower_first(std::string_view title) {
  return static_cast<char>(std::tolower(title.front())) + std::string(title.substr(1));
}

bool is_vacuous(const Review& review) {
  const Report& report = review.matrix.report;
  return report.verdict() == Verdict::Holds &&
         std::ranges::count(report.warnings, "nothing-owed", &Warning::id) > 0;
}

std::string violated_sentence(const Matrix& matrix) {
  std::vector<std::string> parts;
  for (const GuaranteeReport& one : matrix.report.guarantees) {
    const auto ways = static_cast<std::size_t>(
        std::ranges::count_if(one.findings, std::not_fn(&Finding::accepted)));
    if (ways == 0) continue;
    parts.push_back(fmt::format("{}{} to {}", one.gaps.empty() ? "" : "at least ",
                                counted(ways, "way"), row_of(one.guarantee).ways_to));
  }
  const std::vector<const Finding*> findings = open_findings(matrix.report);
  std::set<Cause> causes;
  for (const Finding* finding : findings) causes.insert(finding->trace.violation.cause);
  const std::size_t more = findings_left_out(matrix).size();
  return fmt::format(
      "This design breaks its guarantees: it has {}{}{}.", listed(parts),
      findings.size() > 2 * causes.size() ? ", from " + counted(causes.size(), "cause") : "",
      more == 0 ? "" : fmt::format(", and {} more with faults that it leaves out", grouped(more)));
}

std::string verdict_sentence(const Matrix& matrix) {
  const Report& report = matrix.report;
  if (report.verdict() == Verdict::Violated) return violated_sentence(matrix);
  const Check& check = matrix.design.check;
  std::vector<std::string> parts;
  for (const GuaranteeReport& one : report.guarantees) {
    if (one.verdict == report.verdict()) parts.emplace_back(name_of(one.guarantee));
  }
  if (report.verdict() == Verdict::Inconclusive) {
    const auto open =
        std::ranges::find(report.guarantees, Verdict::Inconclusive, &GuaranteeReport::verdict);
    return fmt::format("No violation was found, but the answer on {} is inconclusive: {}.",
                       listed(parts), listed(shortened(open->gaps, 2)));
  }
  const bool has_accepted = std::ranges::any_of(
      report.guarantees, [](const GuaranteeReport& one) { return !one.findings.empty(); });
  return fmt::format("This design keeps {}{} in every run with {}.", listed(parts),
                     has_accepted ? ", apart from accepted findings," : "",
                     bounds_words(check, check.max_faults));
}

std::vector<std::string> violated_sentences(const Review& review) {
  const std::vector<const Finding*> findings = open_findings(review.matrix.report);
  const Finding& likeliest = **std::ranges::min_element(
      findings, {}, [](const Finding* finding) { return finding->faults.size(); });
  const std::string cause =
      fmt::format("The simplest takes {}: at {}, {}.",
                  likeliest.faults.empty() ? "no fault at all"
                                           : "one " + listed(names_of(likeliest.faults), "and one"),
                  place_words(likeliest.trace.violation.place),
                  lower_first(row_of(likeliest.trace.violation.cause).title));
  if (review.fixes.fixes.empty())
    return {cause, review.fixes.is_complete ? "No fix was found."
                                            : "No fix was found within the limits of the search."};
  const Fix& best = review.fixes.fixes.front();
  std::vector<std::string> changes;
  for (const Change& change : best.changes) changes.push_back(change.what);
  std::vector<Guarantee> broken;
  for (const Effect& effect : best.effects) {
    if (effect.breaks()) broken.push_back(effect.guarantee);
  }
  return {
      cause,
      fmt::format("The best fix{} takes {}{}{}.", best.gaps.empty() ? "" : ", which is not proved,",
                  counted(changes.size(), "change"),
                  broken.empty() ? "" : " and gives up " + listed(names_of(broken)),
                  changes.size() > kMostChangesNamed ? "" : ": " + joined(changes, "; "))};
}

std::vector<std::string> passed_sentences(const Matrix& matrix) {
  const GuaranteeSet asked = guarantees_of(matrix.design);
  std::vector<Fault> harmful;
  GuaranteeSet broken;
  bool is_certain = true;
  for (const MatrixRow& row : matrix.rows) {
    for (const GuaranteeRow& guarantee : kGuarantees) {
      const auto verdict = row.cell(guarantee.value).verdict;
      is_certain &= verdict != Verdict::Inconclusive;
      if (verdict != Verdict::Violated) continue;
      if (row.is_asked) broken.insert(guarantee.value);
      if (asked.contains(guarantee.value) && row.faults.size() == 1 &&
          std::ranges::count(harmful, row.faults.front()) == 0) {
        harmful.push_back(row.faults.front());
      }
    }
  }
  const std::string_view none = is_certain ? "" : "As far as the checks got, ";
  return {harmful.empty()
              ? capitalised(fmt::format("{}no single fault, of all twelve, changes that.", none))
              : fmt::format("It would fail with {}, which it does not ask about.",
                            listed(names_of(harmful), "or")),
          broken.empty()
              ? capitalised(fmt::format(
                    "{}no other guarantee is broken by the faults that it asks about.", none))
              : fmt::format("It does not keep {}, and does not claim to.",
                            listed(names_of(broken.values()), "or"))};
}

// What stands between backticks is code.
Text with_code(const std::string& words) {
  Text text;
  std::istringstream parts(words);
  for (std::string part; std::getline(parts, part, '`');)
    text.push_back({part, text.size() % 2 == 0 ? Plain : Code});
  return text;
}

void write_scope(Page& page, const Matrix& matrix, const PageOptions& options) {
  page.heading(2, "Scope", "scope");
  std::vector<Fact> facts;
  for (const GuaranteeReport& one : matrix.report.guarantees) {
    Fact& fact = facts.emplace_back(
        Fact{std::string(name_of(one.guarantee)), {capitalised(verdict_words(one))}});
    for (const Fact& detail : scope_of(matrix.design, one))
      fact.values.push_back(detail.label + ": " + joined(detail.values, "; "));
  }
  facts.push_back({"Bounds", {bounds_words(matrix.design.check, matrix.design.check.max_faults)}});
  std::ranges::move(scope_of(matrix.design, matrix.report), std::back_inserter(facts));
  TableData table;
  for (const Fact& fact : facts) {
    Text values;
    for (const std::string& value : fact.values) {
      std::ranges::move(with_code(value), std::back_inserter(values));
      values.push_back(kBreak);
    }
    values.pop_back();
    table.rows.push_back({plain(fact.label), values});
  }
  page.table(table);
  if (!matrix.report.warnings.empty()) {
    page.heading(3, "Warnings");
    TableData warnings{{"Where", "What"}};
    for (const Warning& warning : matrix.report.warnings)
      warnings.rows.push_back({plain(location_words(warning.at)), plain(warning.text)});
    write_long_table(page, warnings);
  }
  if (options.commands.empty()) return;
  page.heading(3, "To reproduce this review");
  page.code(options.commands);
}

}  // namespace

void write_facts(Page& page, const std::vector<Fact>& facts) {
  std::vector<Text> items;
  for (const Fact& fact : facts) {
    if (!fact.is_shell)
      items.push_back({{fact.label + ":", Strong}, {" " + joined(fact.values, "; ")}});
  }
  page.list(items);
}

void write_long_table(Page& page, const TableData& table) {
  if (table.rows.size() <= kMostRows) return page.table(table);
  const auto middle = table.rows.begin() + kMostRows - 10;
  page.table({table.head, {table.rows.begin(), middle}});
  const std::string rest = counted(static_cast<std::size_t>(table.rows.end() - middle), "more row");
  if (page.is_brief()) return page.paragraph(plain("The HTML review has " + rest + "."));
  page.begin_fold(rest);
  page.table({table.head, {middle, table.rows.end()}});
  page.end_fold();
}

std::vector<std::string> summary_of(const Review& review) {
  if (is_vacuous(review)) {
    return {"Nothing was checked.", "No message is owed to any queue.",
            "Give the design a producer."};
  }
  const bool is_violated = review.matrix.report.verdict() == Verdict::Violated;
  std::vector<std::string> sentences =
      is_violated ? violated_sentences(review) : passed_sentences(review.matrix);
  sentences.insert(sentences.begin(), verdict_sentence(review.matrix));
  return sentences;
}

std::string summary_of(const Comparison& comparison) {
  const auto count = [](const std::vector<Difference>& differences) {
    const auto asked =
        static_cast<std::size_t>(std::ranges::count_if(differences, &Difference::is_asked));
    return asked == 0 ? "nothing" : counted(asked, "finding");
  };
  return fmt::format("From {} to {}, {} got worse and {} got better{}.", comparison.before,
                     comparison.after, count(comparison.worse), count(comparison.better),
                     comparison.is_certain ? "" : ", as far as the checks got");
}

void write_review(Page& page, const Review& review, const PageOptions& options) {
  const Verdict verdict =
      is_vacuous(review) ? Verdict::Inconclusive : review.matrix.report.verdict();
  Stories stories(page.is_brief());
  page.heading(1, "Design review: " + options.name);
  page.banner(summary_of(review), verdict == Verdict::Holds      ? Good
                                  : verdict == Verdict::Violated ? Bad
                                                                 : Unsure);
  for (const Warning& note : review.matrix.design.notes) {
    if (note.id == "assumed-clients") page.paragraph(with_code(capitalised(note.text) + "."));
  }
  if (review.comparison) write_comparison(page, *review.comparison, stories);
  write_topology(page, review.matrix, options);
  write_matrix(page, review.matrix, stories);
  write_fixes(page, review, options, stories);
  write_cost(page, review.matrix.design, review.cost);
  write_scope(page, review.matrix, options);
  stories.write(page, options);
}

}  // namespace ackcheck
