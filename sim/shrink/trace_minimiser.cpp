#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/sim/shrink.hpp>
#include <ackcheck/sim/trace_minimiser.hpp>
#include <algorithm>
#include <set>

namespace ackcheck {
namespace {

constexpr std::uint64_t kMostStepsToShrink = 5'000'000;
// A try at shrinking a run into a stuck state looks at up to this many states, each far dearer than
// a step.
constexpr std::size_t kMostStatesPerTry = 300;
constexpr std::size_t kFewStates = 40;
constexpr std::uint64_t kMostStepsToShrinkUntilStuck = 20'000;

Steps with_loop(const Counterexample& counterexample) {
  Steps steps = counterexample.steps;
  steps.insert(steps.end(), counterexample.loop.begin(), counterexample.loop.end());
  return steps;
}

// For each step, the messages that it has to do with. For a fault, the one that it is aimed at.
std::vector<std::set<Index>> messages_by_step(GrowableWorld& world, const Steps& steps) {
  std::vector<std::set<Index>> messages;
  std::vector<RawEvent> events;
  world.reset();
  world.observe(&events);
  // The world is used again even if a limit ends this.
  const auto stop_observing = [](GrowableWorld* observed) { observed->observe(nullptr); };
  const std::unique_ptr<GrowableWorld, decltype(stop_observing)> observed(&world);
  for (const Step& step : steps) {
    checkpoint();
    events.clear();
    ScriptedChooser script(step.answers);
    world.apply(step.action, script);
    std::set<Index>& of_step = messages.emplace_back();
    for (const RawEvent& event : events) {
      const bool aims = event.kind == EventKind::FaultStruck || event.kind == EventKind::Published;
      if (event.message != kNone && (aims || !step.action.is_fault()))
        of_step.insert(event.message);
    }
  }
  return messages;
}

// Keeps the message that is stuck, those in the loop and those that a fault is aimed at, and the
// consumers that have to do with them.
Steps needed_steps(GrowableWorld& world, const Counterexample& counterexample) {
  const Steps all = with_loop(counterexample);
  const std::vector<std::set<Index>> messages = messages_by_step(world, all);
  std::set<Index> needed = {counterexample.breach.message};
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (at < counterexample.steps.size() && !all[at].action.is_fault()) continue;
    needed.insert(messages[at].begin(), messages[at].end());
  }
  const auto is_needed = [&](Index message) { return needed.contains(message); };
  std::set<Index> busy_later;
  Steps kept;
  for (std::size_t at = all.size(); at-- > 0;) {
    const Action action = all[at].action;
    if (!messages[at].empty() && std::ranges::none_of(messages[at], is_needed)) continue;
    if (action.kind == ActionKind::Connect && !busy_later.contains(action.subject)) continue;
    if (row_of(action.kind).subject == Subject::Instance) busy_later.insert(action.subject);
    if (at < counterexample.steps.size()) kept.push_back(all[at]);
  }
  std::ranges::reverse(kept);
  return kept;
}

}  // namespace

bool is_lasting(Cause cause) {
  const Guarantee guarantee = row_of(cause).guarantee;
  return guarantee == Guarantee::AtLeastOnce || guarantee == Guarantee::Progress ||
         cause == Cause::NeverReconciled;
}

TraceMinimiser::TraceMinimiser(const Plan& plan) : plan_(plan), world_(make_growable_world(plan)) {
  if (plan.needs_way_out()) foci_ = foci_of(plan);
}

Steps TraceMinimiser::allowed_part(const Steps& steps) {
  return play(plan_, *world_, steps, {}, IfNotAllowed::Stop).steps;
}

std::optional<Counterexample> TraceMinimiser::show(const Breach& wanted, const Steps& steps) {
  std::optional<Counterexample> counterexample = attempt(wanted, steps, Effort::Thorough);
  if (!counterexample || !is_final(wanted)) return counterexample;
  // The story is over with the last step that touches a message.
  const std::vector<std::set<Index>> messages = messages_by_step(*world_, counterexample->steps);
  for (Counterexample shorter = *counterexample; !shorter.steps.empty();
       *counterexample = shorter) {
    if (shorter.steps.back().action.is_fault() || !messages[shorter.steps.size() - 1].empty())
      break;
    shorter.steps.pop_back();
    const Steps all = with_loop(shorter);
    if (!shorter.loop.empty() && allowed_part(all).size() < all.size()) break;
  }
  return counterexample;
}

std::optional<Steps> TraceMinimiser::slice(const Breach& wanted, const Steps& steps) {
  std::optional<Counterexample> counterexample = attempt(wanted, steps, Effort::Thorough);
  if (!counterexample) return std::nullopt;
  if (!is_final(wanted)) return std::move(counterexample->steps);
  return attempt(wanted, needed_steps(*world_, *counterexample), Effort::Quick)
      .value_or(std::move(*counterexample))
      .steps;
}

std::optional<Steps> TraceMinimiser::shrink(const Breach& wanted, const Steps& steps) {
  std::optional<Steps> sliced = slice(wanted, steps);
  if (!sliced) return std::nullopt;
  const auto shorter = [&](const Steps& candidate) -> std::optional<Steps> {
    std::optional<Counterexample> counterexample = attempt(wanted, candidate, Effort::Quick);
    if (!counterexample) return std::nullopt;
    return std::move(counterexample->steps);
  };
  return ackcheck::shrink(
      std::move(*sliced), shorter,
      is_lasting(wanted.cause) ? kMostStepsToShrinkUntilStuck : kMostStepsToShrink);
}

bool TraceMinimiser::is_final(const Breach& wanted) const {
  return is_lasting(wanted.cause) && wanted.cause != Cause::NeverSent &&
         std::ranges::all_of(foci_, [&](const Focus& focus) {
           return focus.stays_stuck || !focus.places[wanted.place];
         });
}

std::optional<Counterexample> TraceMinimiser::attempt(const Breach& wanted, const Steps& steps,
                                                      Effort effort) {
  const bool quick = effort == Effort::Quick;
  Played played =
      play(plan_, *world_, steps, wanted, quick ? IfNotAllowed::Skip : IfNotAllowed::Stop);
  if (played.breach) return Counterexample{std::move(played.steps), {}, *played.breach};
  if ((!quick && played.steps.size() < steps.size()) || !is_lasting(wanted.cause))
    return std::nullopt;

  const std::size_t most_states = most_states_held(plan_);
  const auto look = [&](bool walks_first, std::size_t states, bool sends_new_messages) {
    return run_until_stuck(wanted, played.steps, walks_first,
                           {std::min(states, most_states), sends_new_messages});
  };
  const bool sends = !is_final(wanted);
  if (quick) return look(true, kMostStatesPerTry, sends);
  // Wandering gets further, but new messages would make its way a long one.
  std::optional<Counterexample> counterexample = look(false, kFewStates, sends);
  if (!counterexample && !sends) counterexample = look(true, most_states, false);
  if (!counterexample) counterexample = look(false, most_states, true);
  return counterexample ? counterexample : look(true, most_states, true);
}

std::optional<Counterexample> TraceMinimiser::run_until_stuck(const Breach& wanted, Steps steps,
                                                              bool walks_first,
                                                              const StuckSearch& search) {
  for (const Focus& focus : foci_) {
    if (!focus.places[wanted.place]) continue;
    const std::unique_ptr<GrowableWorld> world = world_->clone();
    const Steps walked = walks_first ? walk_until_repeat(plan_, *world, focus, search) : Steps{};
    for (StuckStates& stuck :
         find_stuck_states(plan_, *world, focus, search).value_or(std::vector<StuckStates>{})) {
      for (StuckStates::Harm& harm : stuck.harms) {
        if (!harm.breach.is_like(wanted)) continue;
        steps.insert(steps.end(), walked.begin(), walked.end());
        steps.insert(steps.end(), stuck.path.begin(), stuck.path.end());
        return Counterexample{std::move(steps), std::move(harm.loop), harm.breach};
      }
    }
  }
  return std::nullopt;
}

}  // namespace ackcheck
