// The seeded scheduler: what comes next in a random run.
#pragma once

#include <ackcheck/sim/random.hpp>

namespace ackcheck {

// Each seed puts off its own kinds of action, and lets faults last for its own while. So some runs
// fill queues, and others drain them.
class Scheduler final : public Chooser {
 public:
  explicit Scheduler(std::uint64_t seed);

  // One of the ordinary actions, or null. A healed system may not count on a timeout.
  const Action* pick(std::span<const Action> actions, bool healed) {
    if (actions.empty()) return nullptr;
    // One number makes two picks: a slow action gets taken only if the second is slow too.
    const std::uint64_t bits = random_.next();
    const std::size_t first = (bits >> 32) * actions.size() >> 32;
    const std::size_t second = (bits & 0xffff'ffff) * actions.size() >> 32;
    // Arithmetic, since a branch here could not be predicted.
    const std::size_t is_slow = slow_kinds_ >> static_cast<unsigned>(actions[first].kind) & 1;
    const Action* action = &actions[first + is_slow * (second - first)];
    if (action->kind == ActionKind::Restart && !random_.one_in(staying_power_))
      action = &actions[second];
    if (!healed || !action->is_timeout()) return action;
    const auto other = std::ranges::find(actions, false, &Action::is_timeout);
    return other == actions.end() ? nullptr : &*other;
  }
  // Some of the faults, for one run to concentrate on.
  Faults pick_mix(Faults allowed);
  // One of the actions that is one of these faults, or null.
  const Action* pick_fault(std::span<const Action> actions, Faults mix);
  Index choose(Question question, Index about, Index options) override;

  [[nodiscard]] Random& random() { return random_; }

 private:
  Random random_;
  std::uint64_t slow_kinds_;  // A bit for each kind of action.
  Index staying_power_;       // A lasting fault ends at one in so many chances.
};

}  // namespace ackcheck
