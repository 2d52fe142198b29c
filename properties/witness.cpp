#include "witness.hpp"

#include <ackcheck/sim/random_run.hpp>
#include <ackcheck/sim/shrink.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

constexpr std::uint64_t kMostStepsToShrink = 5'000'000;
// A try at shrinking a run into a trap looks at up to this many states, each far dearer than a
// step.
constexpr std::size_t kMostStatesPerTry = 300;
constexpr std::uint64_t kMostStepsToShrinkIntoTrap = 20'000;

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

bool is_lasting(Cause cause) {
  const Guarantee guarantee = row_of(cause).guarantee;
  return guarantee == Guarantee::AtLeastOnce || guarantee == Guarantee::Progress ||
         cause == Cause::NeverReconciled;
}

Witness::Witness(std::shared_ptr<const Design> design, Guarantee guarantee)
    : design_(std::move(design)),
      plan_(compile(*design_, {.guarantee = guarantee, .observed = true})),
      world_(make_roomy_world(plan_)) {
  for (Index place = 0; place < plan_.places.size(); ++place) places_[plan_.places[place]] = place;
  if (plan_.needs_way_out()) foci_ = foci_of(plan_);
}

Steps Witness::find_steps(const std::vector<NamedStep>& steps) const {
  Steps found;
  for (const NamedStep& named : steps) {
    const std::optional<Step> step = find_step(plan_, named);
    if (!step) break;
    found.push_back(*step);
  }
  return found;
}

Steps Witness::allowed_part(const Steps& steps) {
  return play(plan_, *world_, steps, {}, IfNotAllowed::Stop).steps;
}

std::optional<Finding> Witness::confirm(const Violation& violation, const Steps& steps) {
  std::optional<Showing> showing =
      show(violation, steps, IfNotAllowed::Stop, most_trap_states(plan_));
  if (!showing) return std::nullopt;
  return describe(violation, std::move(*showing));
}

std::optional<Finding> Witness::confirm_shrunk(const Violation& violation, const Steps& steps) {
  const auto first = show(violation, steps, IfNotAllowed::Stop, most_trap_states(plan_));
  if (!first) return std::nullopt;
  const auto attempt = [&](const Steps& candidate) -> std::optional<Steps> {
    const std::size_t most_states = std::min(kMostStatesPerTry, most_trap_states(plan_));
    std::optional<Showing> showing = show(violation, candidate, IfNotAllowed::Skip, most_states);
    if (!showing) return std::nullopt;
    return std::move(showing->steps);
  };
  const bool lasting = is_lasting(violation.cause);
  return confirm(violation, shrink(first->steps, attempt,
                                   lasting ? kMostStepsToShrinkIntoTrap : kMostStepsToShrink));
}

std::optional<Witness::Showing> Witness::show(const Violation& violation, const Steps& steps,
                                              IfNotAllowed policy, std::size_t most_states) {
  const auto place = places_.find(violation.place);
  if (place == places_.end()) return std::nullopt;
  const Breach wanted = {violation.cause, place->second};
  Played played = play(plan_, *world_, steps, wanted, policy);
  if (played.breach) return Showing{std::move(played.steps), {}, *played.breach};
  const bool cut_short = policy == IfNotAllowed::Stop && played.steps.size() < steps.size();
  if (cut_short || !is_lasting(violation.cause)) return std::nullopt;

  for (const Focus& focus : foci_) {
    if (!focus.places[wanted.place]) continue;
    for (Trap& trap :
         find_traps(plan_, *world_, focus, most_states).value_or(std::vector<Trap>{})) {
      for (Trap::Harm& harm : trap.harms) {
        if (!harm.breach.is_like(wanted)) continue;
        played.steps.insert(played.steps.end(), trap.path.begin(), trap.path.end());
        return Showing{std::move(played.steps), std::move(harm.loop), harm.breach};
      }
    }
  }
  return std::nullopt;
}

Finding Witness::describe(const Violation& violation, Showing showing) const {
  Finding finding = {.trace = {design_, violation}, .at = location_of(*design_, violation.place)};
  Steps& steps = showing.steps;
  if (!showing.loop.empty()) finding.trace.loop_start = steps.size();
  steps.insert(steps.end(), showing.loop.begin(), showing.loop.end());
  finding.run = record(plan_, steps, showing.breach.message);
  finding.run.loop_start = finding.trace.loop_start;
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
