#include <ackcheck/sim/random_run.hpp>
#include <algorithm>
#include <utility>

namespace ackcheck {
namespace {

constexpr Index kMostFaults = 200;  // Of a run with max-faults unlimited.
constexpr Index kBurst = 6;         // Faults this few steps apart may overlap.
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
      world_(make_growable_world(plan)),
      usual_steps_(estimate_steps(plan)),
      draining_(draining),
      timer_(plan) {}

const RunOutcome& RandomRunner::run(std::uint64_t seed) {
  world_->reset();
  scheduler_ = Scheduler(seed);
  outcome_.end = RunOutcome::End::DeadEnd;
  outcome_.steps = outcome_.loop_states = 0;
  outcome_.found.clear();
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

void RandomRunner::inject_faults() {
  Random& random = scheduler_.random();
  const Index most = plan_.max_faults;
  const Index count = most <= 3 ? most : random.any_size_up_to(std::min(most, kMostFaults));
  const Faults mix = scheduler_.pick_mix(plan_.faults);
  const Index spacing = usual_steps_ / std::max<Index>(count, 1) + 1;
  for (Index struck = 0; struck < count; ++struck) {
    bool alive = walk(random.below(random.one_in(3) ? kBurst : spacing), false);
    // Some faults can strike only at certain moments.
    for (Index waited = 0; !strike(mix); ++waited) {
      if (!alive || waited > spacing) return;
      alive = walk(1, false);
    }
  }
  // Consumer timeouts need no fault, but a healed system may not count on them.
  if (random.one_in(2)) walk(random.any_size_up_to(usual_steps_ + 200), false);
}

bool RandomRunner::strike(Faults mix) {
  if (outcome_.end == RunOutcome::End::Stopped) return false;
  const Action* fault = scheduler_.pick_fault(world_->fault_actions(), mix);
  if (fault) take(*fault);
  return fault != nullptr;
}

bool RandomRunner::walk(std::uint64_t steps, bool healed) {
  for (; steps > 0 && outcome_.end != RunOutcome::End::Stopped; --steps) {
    const Action* action = scheduler_.pick(world_->ordinary_actions(), healed);
    if (!action) return false;
    take(*action);
  }
  return outcome_.end != RunOutcome::End::Stopped;
}

void RandomRunner::drain() {
  std::uint64_t steps = 2ULL * usual_steps_ + 100;
  for (Index round = 0; walk(steps, true); ++round, steps *= 2) {
    if (draining_.looks_for_loops && is_stuck()) {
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
bool RandomRunner::is_stuck() {
  std::vector<Breach> breaches;
  for (const Focus& part : parts_) {
    const StuckSearch search = {.most_states = most_states_held(plan_) / 16 + 4,
                                .states_passed = &outcome_.loop_states};
    // Where copies pile up no state comes again, and one walk shows that cheaply.
    if (walk_until_repeat(plan_, *world_->clone(), part, search).size() == search.most_states)
      return false;
    const auto stuck_sets = find_stuck_states(plan_, *world_, part, search);
    if (!stuck_sets || stuck_sets->empty() || !stuck_sets->front().path.empty()) return false;
    for (const StuckStates::Harm& harm : stuck_sets->front().harms) breaches.push_back(harm.breach);
  }
  for (const Breach& breach : breaches) note(breach);
  return true;
}

void RandomRunner::take(Action action) {
  timer_.step();
  std::span<const Breach> breaches;
  if (!wanted_) {
    breaches = world_->apply(action, scheduler_);
  } else {
    NotingChooser chooser(scheduler_, record_.emplace_back(Step{action}).answers);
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
