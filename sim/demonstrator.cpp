#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/sim/demonstrator.hpp>
#include <ackcheck/sim/shrink.hpp>
#include <algorithm>
#include <set>

namespace ackcheck {
namespace {

constexpr std::uint64_t kMostStepsToShrink = 5'000'000;
// A try at shrinking a run into a trap looks at up to this many states, each far dearer than a
// step.
constexpr std::size_t kMostStatesPerTry = 300;
constexpr std::size_t kFewStates = 40;
constexpr std::uint64_t kMostStepsToShrinkIntoTrap = 20'000;

Steps with_loop(const Showing& showing) {
  Steps steps = showing.steps;
  steps.insert(steps.end(), showing.loop.begin(), showing.loop.end());
  return steps;
}

// For each step, the messages that it has to do with. For a fault, the one that it is aimed at.
std::vector<std::set<Index>> messages_by_step(RoomyWorld& world, const Steps& steps) {
  std::vector<std::set<Index>> messages;
  std::vector<RawEvent> events;
  world.reset();
  world.observe(&events);
  // The world is used again even if a limit ends this.
  const auto stop_observing = [](RoomyWorld* observed) { observed->observe(nullptr); };
  const std::unique_ptr<RoomyWorld, decltype(stop_observing)> observed(&world);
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
Steps needed_steps(RoomyWorld& world, const Showing& showing) {
  const Steps all = with_loop(showing);
  const std::vector<std::set<Index>> messages = messages_by_step(world, all);
  std::set<Index> needed = {showing.breach.message};
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (at < showing.steps.size() && !all[at].action.is_fault()) continue;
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
    if (at < showing.steps.size()) kept.push_back(all[at]);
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

Demonstrator::Demonstrator(const Plan& plan) : plan_(plan), world_(make_roomy_world(plan)) {
  if (plan.needs_way_out()) foci_ = foci_of(plan);
}

Steps Demonstrator::allowed_part(const Steps& steps) {
  return play(plan_, *world_, steps, {}, IfNotAllowed::Stop).steps;
}

std::optional<Showing> Demonstrator::show(const Breach& wanted, const Steps& steps) {
  std::optional<Showing> showing = attempt(wanted, steps, Effort::Thorough);
  if (!showing || !is_final(wanted)) return showing;
  // The story is over with the last step that touches a message.
  const std::vector<std::set<Index>> messages = messages_by_step(*world_, showing->steps);
  for (Showing shorter = *showing; !shorter.steps.empty(); *showing = shorter) {
    if (shorter.steps.back().action.is_fault() || !messages[shorter.steps.size() - 1].empty())
      break;
    shorter.steps.pop_back();
    const Steps all = with_loop(shorter);
    if (!shorter.loop.empty() && allowed_part(all).size() < all.size()) break;
  }
  return showing;
}

std::optional<Steps> Demonstrator::slice(const Breach& wanted, const Steps& steps) {
  std::optional<Showing> showing = attempt(wanted, steps, Effort::Thorough);
  if (!showing) return std::nullopt;
  if (!is_final(wanted)) return std::move(showing->steps);
  return attempt(wanted, needed_steps(*world_, *showing), Effort::Quick)
      .value_or(std::move(*showing))
      .steps;
}

std::optional<Steps> Demonstrator::shrink(const Breach& wanted, const Steps& steps) {
  std::optional<Steps> sliced = slice(wanted, steps);
  if (!sliced) return std::nullopt;
  const auto shorter = [&](const Steps& candidate) -> std::optional<Steps> {
    std::optional<Showing> showing = attempt(wanted, candidate, Effort::Quick);
    if (!showing) return std::nullopt;
    return std::move(showing->steps);
  };
  return ackcheck::shrink(
      std::move(*sliced), shorter,
      is_lasting(wanted.cause) ? kMostStepsToShrinkIntoTrap : kMostStepsToShrink);
}

bool Demonstrator::is_final(const Breach& wanted) const {
  return is_lasting(wanted.cause) && wanted.cause != Cause::NeverSent &&
         std::ranges::all_of(foci_, [&](const Focus& focus) {
           return focus.traps_are_final || !focus.places[wanted.place];
         });
}

std::optional<Showing> Demonstrator::attempt(const Breach& wanted, const Steps& steps,
                                             Effort effort) {
  const bool quick = effort == Effort::Quick;
  Played played =
      play(plan_, *world_, steps, wanted, quick ? IfNotAllowed::Skip : IfNotAllowed::Stop);
  if (played.breach) return Showing{std::move(played.steps), {}, *played.breach};
  if ((!quick && played.steps.size() < steps.size()) || !is_lasting(wanted.cause))
    return std::nullopt;

  const std::size_t most_states = most_trap_states(plan_);
  const auto look = [&](bool wanders, std::size_t states, bool sends_new_messages) {
    return run_into_trap(wanted, played.steps, wanders,
                         {std::min(states, most_states), sends_new_messages});
  };
  const bool sends = !is_final(wanted);
  if (quick) return look(true, kMostStatesPerTry, sends);
  // Wandering gets further, but new messages would make its way a long one.
  std::optional<Showing> showing = look(false, kFewStates, sends);
  if (!showing && !sends) showing = look(true, most_states, false);
  if (!showing) showing = look(false, most_states, true);
  return showing ? showing : look(true, most_states, true);
}

std::optional<Showing> Demonstrator::run_into_trap(const Breach& wanted, Steps steps, bool wanders,
                                                   const TrapSearch& search) {
  for (const Focus& focus : foci_) {
    if (!focus.places[wanted.place]) continue;
    const std::unique_ptr<RoomyWorld> world = world_->clone();
    const Steps wandered = wanders ? wander(plan_, *world, focus, search) : Steps{};
    for (Trap& trap : find_traps(plan_, *world, focus, search).value_or(std::vector<Trap>{})) {
      for (Trap::Harm& harm : trap.harms) {
        if (!harm.breach.is_like(wanted)) continue;
        steps.insert(steps.end(), wandered.begin(), wandered.end());
        steps.insert(steps.end(), trap.path.begin(), trap.path.end());
        return Showing{std::move(steps), std::move(harm.loop), harm.breach};
      }
    }
  }
  return std::nullopt;
}

}  // namespace ackcheck
