#include "change_checker.hpp"

#include <ackcheck/model/effective.hpp>
#include <range/v3/view/zip.hpp>
#include <set>

namespace ackcheck {
namespace {

// Gives the actors of one plan the names that they have in another with the same nameless plan.
Diagnosis renamed(Diagnosis diagnosis, const Plan& from, const Plan& to) {
  std::map<Actor, std::string> names;
  for (const auto& [old, renamed] : ranges::views::zip(from.places, to.places)) {
    names[old] = renamed.name;
  }
  for (const auto& [old, renamed] : ranges::views::zip(from.exchange_names, to.exchange_names)) {
    names[{ActorKind::Exchange, old}] = renamed;
  }
  for (Clue& clue : diagnosis.clues) {
    for (Actor& actor : clue.actors) actor.name = names[actor];
  }
  return diagnosis;
}

// Whether the check's answer rests on names, which a nameless plan lacks.
bool depends_on_names(const Design& design, const Plan& plan) {
  return !plan.unknowns.empty() ||
         std::ranges::any_of(design.check.accept, [](const auto& risk) { return !risk.fault; });
}

}  // namespace

Diagnosis Diagnosis::of(const Report& report) {
  Diagnosis diagnosis;
  for (const Finding* finding : open_findings(report)) diagnosis.clues.push_back(clue_of(*finding));
  for (const GuaranteeReport& guarantee : report.guarantees) {
    std::ranges::copy(guarantee.gaps, std::back_inserter(diagnosis.gaps));
  }
  return diagnosis;
}

Verdict Diagnosis::verdict() const {
  if (!clues.empty()) return Verdict::Violated;
  return gaps.empty() ? Verdict::Holds : Verdict::Inconclusive;
}

Diagnosis ChangeChecker::examine(const Design& design, SharedDeadline::Seconds limit) {
  std::vector<Plan> plans;
  for (const Guarantee guarantee : guarantees_of(design).values()) {
    plans.push_back(compile(design, {.guarantee = guarantee}));
    if (depends_on_names(design, plans.back())) return check_rising(design, limit);
  }
  std::vector<Known>& alike = known_[plans.front().routes.size()];
  const auto known = std::ranges::find_if(alike, [&](const Known& other) {
    return std::ranges::equal(other.plans, plans, std::equal_to<NamelessPlan>());
  });
  if (known != alike.end()) return renamed(known->diagnosis, known->plans.front(), plans.front());
  Diagnosis diagnosis = check_rising(design, limit);
  if (diagnosis.gaps.empty()) alike.push_back({std::move(plans), diagnosis});
  return diagnosis;
}

// Most candidates fail within small bounds, where a check costs next to nothing.
Diagnosis ChangeChecker::check_rising(Design design, SharedDeadline::Seconds limit) {
  const unsigned messages = design.check.messages;
  const unsigned faults = design.check.max_faults;
  const unsigned few = std::min(faults, 1U);
  const bool needs_two = guarantees_of(design) == GuaranteeSet{Guarantee::InOrder};
  const unsigned least = std::min(messages, needs_two ? 2U : 1U);
  const SharedDeadline::Seconds reserve = std::max(deadline_.left() - limit, {});
  Diagnosis diagnosis;
  for (const auto& bounds :
       std::set{std::pair(least, few), {least, faults}, {messages, few}, {messages, faults}}) {
    std::tie(design.check.messages, design.check.max_faults) = bounds;
    diagnosis = Diagnosis::of(deadline_.check(design, deadline_.left() - reserve));
    diagnosis.is_hurried =
        diagnosis.verdict() == Verdict::Inconclusive && deadline_.left() <= reserve;
    if (!diagnosis.clues.empty() || diagnosis.is_hurried) break;
  }
  return diagnosis;
}

}  // namespace ackcheck
