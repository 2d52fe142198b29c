#include "text.hpp"

#include <fmt/format.h>

#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <utility>

namespace ackcheck {
namespace {

// With more findings than this, each cause is told only once.
constexpr std::size_t kMostStories = 12;

std::string title_of(const Finding& finding, const RenderOptions& options) {
  const Violation& violation = finding.trace.violation;
  std::string place = place_words(violation.place);
  if (!finding.at.file.empty()) place += ", " + location_words(finding.at);
  std::string title(row_of(violation.cause).title);
  if (const std::size_t count = options.overview.of(violation).size(); count > 0) {
    title = counted(count, "queue") + ": " + title;
    if (count > 1) place = "such as " + place;
  }
  return fmt::format("{}   ({})\n", painted(title, options.colour ? Paint::Bold : Paint::None),
                     place);
}

std::vector<Fact> next_steps(const Finding& finding, const RenderOptions& options) {
  const FindingLinks links = options.links_of(finding);
  std::vector<Fact> facts;
  const auto add = [&](const std::string& label, const std::string& value) {
    if (!value.empty()) facts.push_back({label, {printable(value)}});
  };
  add("Accepted", finding.accepted.value_or(""));
  const Actor& place = finding.trace.violation.place;
  if (place.kind == ActorKind::Queue && options.overview.occurrences.empty()) {
    Fact& settings = facts.emplace_back(Fact{"Its settings"});
    for (const std::string& line : provenance_of(*finding.trace.design, place.name))
      settings.values.push_back(printable(line));
    if (settings.values.empty()) facts.pop_back();
  }
  const std::vector<Change> remedies = remedies_for(*finding.trace.design, finding);
  if (!remedies.empty() && !finding.accepted) {
    facts.push_back(
        {"Likely fix", {remedies.front().what, shell_command(set_arguments({remedies.front()}))}});
  }
  add("Id", finding.trace.violation.id());
  add("Chart", links.chart);
  add("Again", links.replay);
  add("From its seed", links.simulate);
  return facts;
}

std::string guarantee_text(const Design& design, const GuaranteeReport& report,
                           const RenderOptions& options) {
  std::string text =
      headline(report, options.colour) + facts_text(scope_of(design, report), options.columns);
  std::map<Cause, std::size_t> told;
  std::size_t number = 0;
  for (const Finding& finding : report.findings) {
    const auto [first, is_new] = told.emplace(finding.trace.violation.cause, ++number);
    text += fmt::format("\n{}. {}", number, title_of(finding, options));
    if (is_new || report.findings.size() <= kMostStories) {
      text += finding_text(finding, options);
    } else {
      std::vector<Fact> facts = next_steps(finding, options);
      facts.insert(facts.begin(), {"Story", {fmt::format("much as in {} above", first->second)}});
      text += facts_text(facts);
    }
  }
  return text + "\n";
}

// "Violated: a, b. Holds: c. 1,234 states in 0.02 s."
std::string summary_text(const Report& report) {
  std::string text;
  for (const Verdict verdict :
       {Verdict::Violated, Verdict::Inconclusive, Verdict::NotFound, Verdict::Holds}) {
    std::vector<Guarantee> guarantees;
    for (const GuaranteeReport& one : report.guarantees) {
      if (one.verdict == verdict) guarantees.push_back(one.guarantee);
    }
    if (guarantees.empty()) continue;
    const bool is_unfound = verdict == Verdict::NotFound;
    text +=
        fmt::format("{}: {}. ", is_unfound ? "No violation found" : capitalised(name_of(verdict)),
                    joined(names_of(guarantees)));
  }
  const Stats& stats = report.stats;
  return fmt::format("{}{} in {}.\n", text,
                     stats.runs > 0 ? counted(stats.runs, "run") : counted(stats.states, "state"),
                     duration_words(stats.seconds));
}

}  // namespace

std::string headline(const GuaranteeReport& report, bool colour) {
  constexpr auto kPaints = std::to_array({Paint::Green, Paint::Red, Paint::Yellow, Paint::Green});
  const std::string words = verdict_words(report);
  std::string verdict = words.substr(0, words.find(','));
  std::ranges::transform(verdict, verdict.begin(), [](unsigned char c) { return std::toupper(c); });
  const Paint paint = colour ? kPaints.at(static_cast<std::size_t>(report.verdict)) : Paint::None;
  return fmt::format("{}: {}{}\n", name_of(report.guarantee), painted(verdict, paint),
                     words.substr(verdict.size()));
}

std::string duration_words(double seconds) {
  return seconds < 0.1 ? roughly(seconds * 1000) + " ms" : fmt::format("{:.2f} s", seconds);
}

std::string facts_text(const std::vector<Fact>& facts, std::size_t columns) {
  std::size_t width = 0;
  for (const Fact& fact : facts) width = std::max(width, fact.label.size() + 1);
  std::string text;
  for (const Fact& fact : facts) {
    std::string label = fact.label + ":";
    for (const std::string& value : fact.values) {
      for (const std::string& line :
           wrapped_beside(value, width + 4, fact.is_shell ? 0 : columns)) {
        text += fmt::format("   {:{}} {}\n", std::exchange(label, ""), width, line);
      }
    }
  }
  return text;
}

std::string warnings_text(const std::vector<Warning>& warnings, bool colour) {
  std::string text;
  for (const Warning& warning : warnings) {
    const std::string at = location_words(warning.at);
    text += fmt::format("{}{} {} [{}]\n", at.empty() ? "" : at + ": ",
                        painted("warning:", colour ? Paint::Yellow : Paint::None),
                        printable(warning.text), warning.id);
  }
  return text.empty() ? text : text + "\n";
}

std::string finding_text(const Finding& finding, const RenderOptions& options,
                         std::size_t most_steps) {
  return facts_text(facts_of(options.overview.of(finding.trace.violation))) +
         story_text(story_of(finding.trace, finding.run, most_steps), options.colour,
                    options.columns) +
         facts_text(next_steps(finding, options));
}

std::string report_text(const Design& design, const Report& report, const RenderOptions& options) {
  std::string text;
  const std::string scope = facts_text(scope_of(design, report), options.columns);
  const bool is_overview = !options.overview.subject.empty();
  if (is_overview) {  // Its findings mean little without what it assumed.
    text = options.overview.subject + "\n" + scope + "\n";
  }
  bool has_a_pass = false;
  for (const GuaranteeReport& guarantee : report.guarantees) {
    text += guarantee_text(design, guarantee, options);
    has_a_pass |= guarantee.verdict != Verdict::Violated;
  }
  if (has_a_pass && !is_overview) text += "Scope\n" + scope + "\n";
  return text + warnings_text(report.warnings, options.colour) + summary_text(report);
}

Report report_of(const Replay& replay) {
  if (!replay.finding) return replay.check.value_or(Report{});
  return {
      .guarantees = {{.guarantee = row_of(replay.finding->trace.violation.cause).guarantee,
                      .verdict = replay.finding->accepted ? Verdict::NotFound : Verdict::Violated,
                      .findings = {*replay.finding}}},
      .stats = {.runs = 1, .steps = replay.run.steps.size()}};
}

std::string replay_text(const Trace& trace, const Replay& replay, const RenderOptions& options) {
  const std::size_t steps = replay.run.steps.size();
  if (replay.finding) {
    return fmt::format("{}: {}, the failure is still there\n\n{}{}",
                       name_of(row_of(trace.violation.cause).guarantee),
                       painted("VIOLATED", options.colour ? Paint::Red : Paint::None),
                       title_of(*replay.finding, options),
                       finding_text(*replay.finding, options, kEveryStep));
  }
  if (replay.result == Replay::Result::Unfinished) {
    return "The steps were not played to their end.\n\n" +
           report_text(*trace.design, report_of(replay), options);
  }
  const std::string id = printable(trace.violation.id());
  std::string text =
      replay.result == Replay::Result::Diverged
          ? fmt::format("The run takes another course: step {} of {}, {}, cannot happen.\n",
                        steps + 1, id, step_words(trace.steps.at(steps)))
          : fmt::format("The same steps no longer end in {}.\n", id);
  text +=
      story_text(story_of(*trace.design, replay.run, kEveryStep), options.colour, options.columns);
  return text + "\nOne run proves nothing, so the design was checked:\n\n" +
         report_text(*trace.design, report_of(replay), options);
}

}  // namespace ackcheck
