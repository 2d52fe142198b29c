// Turns steps that are said to break a guarantee into a run that is seen to.
#pragma once

#include <ackcheck/sim/play.hpp>
#include <ackcheck/sim/stuck_states.hpp>

namespace ackcheck {

struct Counterexample {
  Steps steps;
  Steps loop;  // From the end of the steps and back to it.
  Breach breach;
};

// Whether the violation is a state with no way out, and not the doing of one step.
bool is_lasting(Cause cause);

class TraceMinimiser {
 public:
  explicit TraceMinimiser(const Plan& plan);

  // How many of the steps the plan allows, one after the other.
  Steps allowed_part(const Steps& steps);

  // Fails unless the steps cause the breach, or lead to a state where it can become lasting.
  std::optional<Counterexample> show(const Breach& wanted, const Steps& steps);
  // Steps that show it too, without any that is not needed.
  std::optional<Steps> shrink(const Breach& wanted, const Steps& steps);
  // Quicker, for a shortest way into a stuck state: it only leaves out messages that play no part.
  std::optional<Steps> slice(const Breach& wanted, const Steps& steps);

 private:
  // A quick attempt skips steps that are not allowed, and may miss a stuck state.
  enum class Effort : std::uint8_t { Quick, Thorough };

  // Whether no message that is sent later can undo it.
  [[nodiscard]] bool is_final(const Breach& wanted) const;
  std::optional<Counterexample> attempt(const Breach& wanted, const Steps& steps, Effort effort);
  std::optional<Counterexample> run_until_stuck(const Breach& wanted, Steps steps, bool walks_first,
                                                const StuckSearch& search);

  const Plan& plan_;
  std::unique_ptr<GrowableWorld> world_;
  std::vector<Focus> foci_;
};

}  // namespace ackcheck
