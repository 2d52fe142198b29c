#include "properties/render/text.hpp"

#include <fmt/format.h>

#include <ackcheck/fix/fix.hpp>
#include <ackcheck/properties/shared_deadline.hpp>
#include <ackcheck/traces/wording.hpp>

#include "properties/remedies/edits.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kMostFindingsListed = 12;

std::string violation_words(const Violation& violation) {
  return fmt::format("{} ({})", row_of(violation.cause).title, place_words(violation.place));
}

std::string fix_text(const Fix& fix, std::size_t number, const RenderOptions& options) {
  std::string text =
      painted(fmt::format("Fix {}: {}", number, counted(fix.changes.size(), "change")),
              options.colour ? Paint::Bold : Paint::None) +
      "\n";
  for (const Change& change : fix.changes) {
    text += fmt::format("   - {}\n", capitalised(change.what));
    for (const Edit& edit : change.edits)
      text += fmt::format("       {:28}   # {}\n", yaml_line(edit), where_words(edit));
  }
  return text + facts_text(facts_of(fix, options)) + "\n";
}

std::string beyond_text(const std::vector<Finding>& findings) {
  if (findings.empty()) return "";
  std::vector<std::string> lines;
  for (const Finding& finding : findings) {
    lines.push_back(joined(names_of(finding.faults)) + ": " +
                    violation_words(finding.trace.violation));
  }
  return "Fix 1 does not cover faults that the design leaves out; for those, add --faults all:\n  "
         " " +
         joined(shortened(lines, kMostFindingsListed), "\n   ") + "\n\n";
}

}  // namespace

std::string yaml_line(const Edit& edit) {
  const std::string& key = edit.path.back();
  if (edit.value == "null") return "(remove " + key + ")";
  const bool is_item = edit.path.size() == 4 && edit.path[2] == "bindings";
  return is_item ? "- " + edit.value : yaml_of(key) + ": " + edit.value;
}

std::string where_words(const Edit& edit) {
  const std::string at = location_words(edit.origin.at);
  const std::string& source = edit.origin.source;
  return printable(
      fmt::format("under {}{}{}", joined({edit.path.begin(), edit.path.end() - 1}, "."),
                  at.empty() ? "" : ", " + at, source.empty() ? "" : ", now from " + source));
}

std::vector<Fact> facts_of(const Fix& fix, const RenderOptions& options) {
  std::vector<Fact> facts = {{"Holds"}, {"Breaks"}, {"Still violated"}, {"Inconclusive"}};
  for (const Effect& effect : fix.effects) {
    const std::string name(name_of(effect.guarantee));
    if (effect.breaks()) {
      facts[1].values.push_back(name + ": " + violation_words(*effect.how));
      continue;
    }
    auto& names = facts[effect.after == Verdict::Holds      ? 0
                        : effect.after == Verdict::Violated ? 2
                                                            : 3]
                      .values;
    names = {names.empty() ? name : names.front() + ", " + name};
  }
  if (facts[1].values.empty() && facts[3].values.empty()) facts[1].values = {"nothing"};
  facts.push_back({"Not proved, as", shortened(fix.gaps)});
  Fact& policies = facts.emplace_back(Fact{"Policy", {}, true});
  for (const auto& words : policy_commands(fix.changes))
    policies.values.push_back(shell_command(words));
  if (!policies.values.empty())
    policies.values.emplace_back("# A policy changes every queue that it matches.");
  std::vector<std::string> command = options.check_command;
  std::ranges::move(set_arguments(fix.changes), std::back_inserter(command));
  facts.push_back({"Try it", {shell_command(command)}, true});
  std::erase_if(facts, [](const Fact& fact) { return fact.values.empty(); });
  return facts;
}

std::string search_words(const FixReport& report) {
  const std::string effort =
      fmt::format("{} checked, with up to {}", counted(report.designs, "changed design"),
                  counted(report.depth, "change"));
  if (report.fixes.empty()) {
    return fmt::format("No fix was found{} ({}).",
                       report.is_complete ? "" : " before the search reached its limit", effort);
  }
  if (report.paths > 0) {
    return fmt::format(
        "The design is large, so it was fixed in {}, and then checked as a whole. "
        "A smaller fix may exist ({}).",
        counted(report.paths, "part"), effort);
  }
  return fmt::format(
      report.is_complete
          ? fmt::runtime("No set of the known changes takes less effort ({}).")
          : fmt::runtime("The search reached its limit, so a smaller fix may exist ({})."),
      effort);
}

std::string fix_text(const Design& design, const FixReport& report, const RenderOptions& options) {
  const Verdict verdict = report.before.verdict();
  if (verdict != Verdict::Violated) {
    return report_text(design, report.before, options) + (verdict == Verdict::Holds
                                                              ? "There is nothing to fix.\n"
                                                              : "No violation was found to fix.\n");
  }
  std::vector<std::string> findings;
  for (const Finding* finding : open_findings(report.before))
    findings.push_back(violation_words(finding->trace.violation));
  std::string text;
  for (const GuaranteeReport& guarantee : report.before.guarantees)
    text += headline(guarantee, options.colour);
  text += "   " + joined(shortened(findings, kMostFindingsListed), "\n   ") + "\n\n";
  for (std::size_t i = 0; i < report.fixes.size(); ++i)
    text += fix_text(report.fixes[i], i + 1, options);
  text += beyond_text(report.beyond) + search_words(report) + "\n";
  if (report.fixes.empty())
    text += facts_text({{"Tried", shortened({report.tried.begin(), report.tried.end()}, 40)}});
  return text;
}

}  // namespace ackcheck
