#include <ackcheck/sim/random_run.hpp>
#include <algorithm>
#include <utility>

namespace ackcheck {
namespace {

constexpr Index kMostFaults = 200;  // Of a run with max-faults unlimited.
constexpr Index kBurst = 6;         // Faults this few steps apart may overlap.
constexpr std::array<Index, 4> kStayingPowers = {1, 2, 8, 32};
constexpr std::uint64_t kStepsBetweenChecks = 1 << 16;

Index estimate_steps(const Plan& plan) {
  const auto reached = std::ranges::count(plan.queues, true, &QueuePlan::reached);
  const std::uint64_t each = 3 + 5 * std::max<std::uint64_t>(reached, 1);
  return std::min<std::uint64_t>(each * plan.total_messages() + plan.instances.size() + 1,
                                 kNone / 4);
}

}  // namespace

RandomRunner::RandomRunner(const Plan& plan, const Budget& budget, Draining draining)
    : plan_(plan),
      parts_(draining.looks_for_loops ? foci_of(plan) : std::vector<Focus>()),
      budget_(budget),
      world_(make_roomy_world(plan)),
      usual_steps_(estimate_steps(plan)),
      draining_(draining),
      pace_(plan) {}

const RunOutcome& RandomRunner::run(std::uint64_t seed) {
  world_->reset();
  random_ = Random(seed);
  outcome_.end = RunOutcome::End::DeadEnd;
  outcome_.steps = outcome_.trap_states = 0;
  outcome_.found.clear();
  slow_kinds_ = random_.next();
  slow_kinds_ &= random_.next();
  staying_power_ = kStayingPowers[random_.below(kStayingPowers.size())];
  inject_faults();
  drain();
  return outcome_;
}

std::optional<Steps> RandomRunner::steps_until(std::uint64_t seed, const Breach& wanted) {
  wanted_ = wanted;
  record_.clear();
  run(seed);
  if (!std::exchange(wanted_, std::nullopt)) return std::move(record_);
  return std::nullopt;
}

Index RandomRunner::choose(Question question, Index /*about*/, Index options) {
  if (question == Question::BacklogLasts) return random_.one_in(staying_power_) ? 0 : 1;
  return random_.below(options);
}

void RandomRunner::inject_faults() {
  const Index most = plan_.max_faults;
  const Index count = most <= 3 ? most : random_.any_size_up_to(std::min(most, kMostFaults));
  Faults mix;
  const std::uint64_t bits = random_.next();
  for (const FaultRow& fault : kFaults) {
    const bool picked = (bits >> static_cast<unsigned>(fault.value) & 1) != 0;
    if (picked && plan_.faults.contains(fault.value)) mix.insert(fault.value);
  }
  if (mix.empty()) mix = plan_.faults;

  const Index spacing = usual_steps_ / std::max<Index>(count, 1) + 1;
  for (Index struck = 0; struck < count; ++struck) {
    bool alive = walk(random_.below(random_.one_in(3) ? kBurst : spacing), false);
    // Some faults can strike only at certain moments.
    for (Index waited = 0; !strike(mix); ++waited) {
      if (!alive || waited > spacing) return;
      alive = walk(1, false);
    }
  }
  // Consumer timeouts need no fault, but a healed system may not count on them.
  if (random_.one_in(2)) walk(random_.any_size_up_to(usual_steps_ + 200), false);
}

bool RandomRunner::strike(Faults mix) {
  if (outcome_.end == RunOutcome::End::Stopped) return false;
  candidates_.clear();
  for (const Action action : world_->fault_actions()) {
    if (mix.contains(row_of(action.kind).fault.value_or(Fault{}))) candidates_.push_back(action);
  }
  if (candidates_.empty()) return false;
  take(candidates_[random_.below(candidates_.size())]);
  return true;
}

bool RandomRunner::walk(std::uint64_t steps, bool healed) {
  for (; steps > 0 && outcome_.end != RunOutcome::End::Stopped; --steps) {
    const std::span<const Action> actions = world_->ordinary_actions();
    if (actions.empty()) return false;
    // One number makes two picks: a slow action gets taken only if the second is slow too.
    const std::uint64_t bits = random_.next();
    const Action first = actions[(bits >> 32) * actions.size() >> 32];
    const Action second = actions[(bits & 0xffff'ffff) * actions.size() >> 32];
    Action action = (slow_kinds_ >> static_cast<unsigned>(first.kind) & 1) != 0 ? second : first;
    if (action.kind == ActionKind::Restart && !random_.one_in(staying_power_)) action = second;
    if (healed && action.is_timeout()) {
      const auto other = std::ranges::find(actions, false, &Action::is_timeout);
      if (other == actions.end()) return false;
      action = *other;
    }
    take(action);
  }
  return outcome_.end != RunOutcome::End::Stopped;
}

void RandomRunner::drain() {
  std::uint64_t steps = 2ULL * usual_steps_ + 100;
  for (Index round = 0; walk(steps, true); ++round, steps *= 2) {
    if (draining_.looks_for_loops && is_trapped()) {
      outcome_.end = RunOutcome::End::EndlessLoop;
      return;
    }
    if (round == draining_.further_rounds) {
      outcome_.end = RunOutcome::End::StepLimit;
      return;
    }
  }
  if (outcome_.end == RunOutcome::End::Stopped || !plan_.needs_way_out() || world_->at_goal())
    return;
  for (const Breach& breach : world_->diagnose({})) note(breach);
}

// Whether each part has come to its dead end or its loop.
bool RandomRunner::is_trapped() {
  std::vector<Breach> breaches;
  for (const Focus& part : parts_) {
    const TrapSearch search = {.most_states = most_trap_states(plan_) / 16 + 4,
                               .states_passed = &outcome_.trap_states};
    // Where copies pile up no state comes again, and one walk shows that cheaply.
    if (wander(plan_, *world_->clone(), part, search).size() == search.most_states) return false;
    const auto traps = find_traps(plan_, *world_, part, search);
    if (!traps || traps->empty() || !traps->front().path.empty()) return false;
    for (const Trap::Harm& harm : traps->front().harms) breaches.push_back(harm.breach);
  }
  for (const Breach& breach : breaches) note(breach);
  return true;
}

void RandomRunner::take(Action action) {
  pace_.step();
  std::span<const Breach> breaches;
  if (!wanted_) {
    breaches = world_->apply(action, *this);
  } else {
    NotingChooser chooser(*this, record_.emplace_back(Step{action}).answers);
    breaches = world_->apply(action, chooser);
  }
  for (const Breach& breach : breaches) note(breach);
  if (++outcome_.steps % kStepsBetweenChecks == 0 && budget_.reason_to_stop()) {
    outcome_.end = RunOutcome::End::Stopped;
  }
}

void RandomRunner::note(const Breach& breach) {
  if (breach.is_among(outcome_.found)) return;
  outcome_.found.push_back(breach);
  if (!wanted_ || !wanted_->is_like(breach)) return;
  wanted_.reset();
  outcome_.end = RunOutcome::End::Stopped;
}

}  // namespace ackcheck
