// The seeded fault injector.
#pragma once

#include <ackcheck/sim/budget.hpp>
#include <ackcheck/sim/checkpoint_timer.hpp>
#include <ackcheck/sim/scheduler.hpp>
#include <ackcheck/sim/stuck_states.hpp>

namespace ackcheck {

struct RunOutcome {
  enum class End : std::uint8_t { DeadEnd, EndlessLoop, StepLimit, Stopped };

  End end = End::DeadEnd;
  std::uint64_t steps = 0;
  std::uint64_t loop_states = 0;  // Passed in the look for a loop.
  std::vector<Breach> found;      // The first of each kind.
};

struct Draining {
  Index further_rounds = 6;     // Each twice as long as the one before.
  bool looks_for_loops = true;  // Otherwise a run that loops ends at the step limit.
};

// Each seed picks its own mix and rates of faults, then heals and lets the system drain.
class RandomRunner {
 public:
  RandomRunner(const Plan& plan, const Budget& budget, Draining draining = {});

  // The outcome lasts until the next run.
  const RunOutcome& run(std::uint64_t seed);
  // The steps of that run up to a breach like this one, if it has one.
  std::optional<Steps> steps_until(std::uint64_t seed, const Breach& wanted);
  // Of the last run, as far as it got.
  [[nodiscard]] const RunOutcome& outcome() const { return outcome_; }
  [[nodiscard]] const Coverage& coverage() const { return world_->coverage(); }

 private:
  void inject_faults();
  bool strike(Faults mix);
  // Returns false at a dead end, or when the budget is used up.
  bool walk(std::uint64_t steps, bool healed);
  void drain();
  bool is_stuck();
  void take(Action action);
  void note(const Breach& breach);

  const Plan& plan_;
  std::vector<Focus> parts_;  // Loops are looked for in one at a time.
  const Budget& budget_;
  std::unique_ptr<GrowableWorld> world_;
  Index usual_steps_;  // Of a run without faults, roughly.
  Draining draining_;
  CheckpointTimer timer_;
  Scheduler scheduler_{0};
  std::optional<Breach> wanted_;  // The run stops at it, and its steps are recorded.
  Steps record_;
  RunOutcome outcome_;
};

}  // namespace ackcheck
