// Every finding passes through here: it is a real run of the whole, unreduced model.
#pragma once

#include <ackcheck/properties/report.hpp>
#include <ackcheck/sim/trace_minimiser.hpp>
#include <set>

namespace ackcheck {

class TraceValidator {
 public:
  TraceValidator(std::shared_ptr<const Design> design, Guarantee guarantee);

  [[nodiscard]] const Design& design() const { return *design_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }

  // The steps in this plan's indexes, up to the first whose actor it lacks.
  [[nodiscard]] Steps find_steps(const std::vector<NamedStep>& steps) const;
  Steps allowed_part(const Steps& steps) { return minimiser_.allowed_part(steps); }

  // The finding, if the steps cause the violation or lead to a state where it can become lasting.
  std::optional<Finding> confirm(const Violation& violation, const Steps& steps);
  // Likewise, but without any step that is not needed.
  std::optional<Finding> confirm_shrunk(const Violation& violation, const Steps& steps);

  // Its place must be one of the design's.
  [[nodiscard]] Breach breach_of(const Violation& violation) const;

 private:
  Finding describe(const Violation& violation, Counterexample counterexample);

  std::shared_ptr<const Design> design_;
  Plan plan_;
  TraceMinimiser minimiser_;
  std::map<Actor, Index> places_;
  std::map<Cause, std::set<Actor>> told_in_full_;
};

}  // namespace ackcheck
