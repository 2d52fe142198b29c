// The plan of the search, the choice among its fixes, and what else they do.
#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/design_file.hpp>
#include <span>

#include "paths.hpp"
#include "search.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kMostFixes = 3;
// A fix of a little more effort may break less.
constexpr unsigned kMoreEffort = 1;
// Bounded by count, not by time, so that the answer is the same on any machine.
constexpr std::size_t kMostDesigns = 400;
constexpr std::size_t kMostDesignsOfAPath = 30;
// With findings at more places, the sets of changes are too many to try in order.
constexpr std::size_t kMostPlaces = 8;
// Some findings are enough to start from, so the first check need not come to its end.
constexpr double kFirstShare = 0.1;
// The rest of the time is kept for the other guarantees.
constexpr double kSearchShare = 0.75;
// One check gets this part of the search's time, or this many times what the first check took.
constexpr double kTrialShare = 0.02;
constexpr double kTrialSlowdown = 3;

using Seconds = SharedDeadline::Seconds;

// Fixes each path in turn, on top of the changes that those before it needed. What is left over is
// for the descent on the whole design.
Changes changes_by_paths(const Design& design, const std::vector<Design>& paths,
                         ChangeChecker& checker, FixReport& report) {
  const Seconds patience = checker.deadline().left() * kTrialShare;
  const Seconds reserve = checker.deadline().left() / 3;  // For the proof of the whole.
  Changes changes;
  for (const Design& original : paths) {
    if (checker.deadline().left() <= reserve) break;
    if (guarantees_of(original).empty()) continue;
    const Design path = with_changes(original, changes);
    const Diagnosis before = checker.examine(path, patience);
    if (before.clues.empty()) continue;
    FixSearch search(path, before, checker, patience, report);
    if (std::optional<Changes> found = search.descend({})) search.keep_pruned(std::move(*found));
    search.search_by_effort(kMostDesignsOfAPath, 0);
    const std::vector<Fix> fixes = search.ranked();
    const auto is_fit = [&](const Change& change) { return fits(change, design); };
    if (fixes.empty() || !std::ranges::all_of(fixes.front().changes, is_fit)) continue;
    std::ranges::copy(fixes.front().changes, std::back_inserter(changes));
    ++report.paths;
  }
  return changes;
}

std::vector<Fix> find_fixes(const Design& design, const CheckOptions& options, FixReport& report) {
  ChangeChecker checker(options);
  const Diagnosis before = Diagnosis::of(report.before);
  const Seconds patience = std::max(options.limits.time * kTrialShare,
                                    Seconds(kTrialSlowdown * report.before.stats.seconds));
  FixSearch search(design, before, checker, patience, report);
  std::set<Actor> places;
  for (const Clue& clue : before.clues) places.insert(clue.actors.front());

  const auto paths = places.size() > kMostPlaces ? paths_of(design) : std::vector<Design>();
  std::optional<Changes> found;
  if (paths.size() > 1) found = search.descend(changes_by_paths(design, paths, checker, report));
  if (found && report.paths > 0) {
    search.keep(std::move(*found));
  } else {
    report.paths = 0;
    found = search.descend({});
    if (found) search.keep_pruned(std::move(*found));
    report.is_complete = search.search_by_effort(kMostDesigns, kMoreEffort + 1);
  }
  search.prove_at_leisure();
  return search.ranked();
}

void keep_the_best(std::vector<Fix>& fixes) {
  const bool is_proved = fixes.front().gaps.empty();
  const unsigned most_effort = effort_of(fixes.front().changes) + kMoreEffort;
  std::set<std::set<std::string>> seen;  // Different changes can come to the same edits.
  std::erase_if(fixes, [&](const Fix& fix) {
    const Overrides overrides = overrides_of(fix.changes);
    return fix.gaps.empty() != is_proved || effort_of(fix.changes) > most_effort ||
           !seen.emplace(overrides.begin(), overrides.end()).second;
  });
  fixes.resize(std::min(fixes.size(), kMostFixes));
}

// One finding is enough here, and a trace for each of many queues takes long. So a large design is
// first asked about a few queues alone, and then about ever more.
Diagnosis examine_for(Guarantee guarantee, Design design, ChangeChecker& checker, Seconds limit) {
  // One message is always in order, which would say nothing of the fix.
  if (guarantee == Guarantee::InOrder) design.check.messages = std::max(design.check.messages, 2U);
  const Seconds reserve = checker.deadline().left() - limit;
  const auto left = [&] { return checker.deadline().left() - reserve; };
  Design few = asking_for(design, {});
  few.check.max_faults = std::min(few.check.max_faults, 1U);
  for (std::size_t count = 2; count + kMostPlaces < few.queues.size(); count *= 2) {
    for (Queue& queue : std::span(few.queues).first(count))
      queue.guarantees = GuaranteeSet{guarantee};
    Diagnosis diagnosis = checker.examine(few, left() / 2);
    if (diagnosis.verdict() == Verdict::Violated) return diagnosis;
  }
  return checker.examine(asking_for(design, {guarantee}), left());
}

void add_effects(const Design& design, FixReport& report, const CheckOptions& options) {
  ChangeChecker checker(options);
  const bool is_uniform = std::ranges::none_of(
      design.queues, [](const Queue& queue) { return queue.guarantees.has_value(); });
  auto checks_left = static_cast<double>(kGuarantees.size() * (report.fixes.size() + 1));
  for (const GuaranteeRow& row : kGuarantees) {
    const auto examine = [&](const Design& candidate) {
      return examine_for(row.value, candidate, checker, checker.deadline().left() / checks_left--);
    };
    const auto asked =
        std::ranges::find(report.before.guarantees, row.value, &GuaranteeReport::guarantee);
    const bool is_known = is_uniform && asked != report.before.guarantees.end();
    const Verdict before = is_known ? asked->verdict : examine(design).verdict();
    for (Fix& fix : report.fixes) {
      const Diagnosis after = is_known ? Diagnosis{.gaps = fix.gaps}
                                       : examine(with_overrides(design, overrides_of(fix.changes)));
      Effect& effect = fix.effects.emplace_back(Effect{row.value, before, after.verdict()});
      if (after.clues.empty()) continue;
      effect.how = {after.clues.front().cause, after.clues.front().actors.front()};
    }
  }
}

// What the fixed design still does under one of the faults that it leaves out.
std::vector<Finding> findings_beyond(Design fixed, const CheckOptions& options) {
  const Faults asked = faults_of(fixed.check);
  fixed.check.faults = Faults::all();
  for (const Fault fault : asked.values()) fixed.check.faults.erase(fault);
  fixed.check.max_faults = 1;
  std::vector<Finding> findings;
  if (faults_of(fixed.check).empty()) return findings;
  const Report report = SharedDeadline(options).check(fixed);
  for (const Finding* finding : open_findings(report)) findings.push_back(*finding);
  return findings;
}

}  // namespace

FixReport fix(const Design& design, const CheckOptions& options, Effects effects) {
  SharedDeadline deadline(options);
  FixReport report{.before = deadline.check(design, kFirstShare)};
  if (report.before.verdict() == Verdict::Inconclusive) report.before = deadline.check(design, 0.5);
  if (report.before.verdict() != Verdict::Violated) return report;
  report.fixes = find_fixes(design, deadline.share(kSearchShare), report);
  if (report.fixes.empty()) return report;
  keep_the_best(report.fixes);
  if (effects == Effects::Skip) return report;
  add_effects(design, report, deadline.share(kSearchShare));
  std::ranges::stable_sort(report.fixes, {}, [](const Fix& fix) {
    return std::ranges::count_if(fix.effects, &Effect::breaks);
  });
  report.beyond = findings_beyond(
      with_overrides(design, overrides_of(report.fixes.front().changes)), deadline.share());
  return report;
}

}  // namespace ackcheck
