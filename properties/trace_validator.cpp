#include "trace_validator.hpp"

#include <algorithm>

#include "bystanders.hpp"

namespace ackcheck {
namespace {

// A report tells the story of one finding for each cause, however many places have it.
constexpr std::size_t kMostToldInFull = 3;

template <class Things>
const Location& location_in(const Things& things, const std::string& name) {
  return std::ranges::find(things, name, &Things::value_type::name)->at;
}

Location location_of(const Design& design, const Actor& place) {
  if (place.kind == ActorKind::Producer) return location_in(design.producers, place.name);
  if (place.kind == ActorKind::Queue) return location_in(design.queues, place.name);
  return location_in(design.consumers, place.name);
}

}  // namespace

TraceValidator::TraceValidator(std::shared_ptr<const Design> design, Guarantee guarantee)
    : design_(std::move(design)),
      plan_(compile(*design_, {.guarantee = guarantee})),
      minimiser_(plan_) {
  for (Index place = 0; place < plan_.places.size(); ++place) places_[plan_.places[place]] = place;
}

Steps TraceValidator::find_steps(const std::vector<NamedStep>& steps) const {
  Steps found;
  for (const NamedStep& named : steps) {
    const std::optional<Step> step = find_step(plan_, named);
    if (!step) break;
    found.push_back(*step);
  }
  return found;
}

std::optional<Finding> TraceValidator::confirm(const Violation& violation, const Steps& steps) {
  if (!places_.contains(violation.place)) return std::nullopt;
  std::optional<Counterexample> counterexample = minimiser_.show(breach_of(violation), steps);
  if (!counterexample) return std::nullopt;
  return describe(violation, std::move(*counterexample));
}

std::optional<Finding> TraceValidator::confirm_shrunk(const Violation& violation,
                                                      const Steps& steps) {
  if (!places_.contains(violation.place)) return std::nullopt;
  const std::optional<Steps> shrunk = minimiser_.shrink(breach_of(violation), steps);
  return shrunk ? confirm(violation, *shrunk) : std::nullopt;
}

Breach TraceValidator::breach_of(const Violation& violation) const {
  return {violation.cause, places_.at(violation.place)};
}

Finding TraceValidator::describe(const Violation& violation, Counterexample counterexample) {
  Finding finding = {.trace = {design_, violation}, .at = location_of(*design_, violation.place)};
  Steps& steps = counterexample.steps;
  if (!counterexample.loop.empty()) finding.trace.loop_start = steps.size();
  steps.insert(steps.end(), counterexample.loop.begin(), counterexample.loop.end());
  finding.run = record(plan_, steps, counterexample.breach.message);
  finding.run.loop_start = finding.trace.loop_start;
  std::set<Actor>& in_full = told_in_full_[violation.cause];
  if (in_full.size() < kMostToldInFull) in_full.insert(violation.place);
  if (!in_full.contains(violation.place)) leave_out_bystanders(finding.run, violation);
  for (const RunStep& step : finding.run.steps) {
    finding.trace.steps.push_back(step.step);
    if (const auto fault = row_of(step.step.action).fault) finding.faults.push_back(*fault);
  }
  for (const Acceptance& acceptance : design_->check.accept) {
    if (acceptance.finding == violation.id()) finding.accepted = acceptance.reason;
  }
  return finding;
}

}  // namespace ackcheck
