// Every finding passes through here: it is a real run of the whole, unreduced model.
#pragma once

#include <ackcheck/properties/report.hpp>
#include <ackcheck/sim/play.hpp>
#include <ackcheck/sim/traps.hpp>

namespace ackcheck {

class Witness {
 public:
  Witness(std::shared_ptr<const Design> design, Guarantee guarantee);

  [[nodiscard]] const Plan& plan() const { return plan_; }

  // The steps in this plan's indexes, up to the first whose actor it lacks.
  [[nodiscard]] Steps find_steps(const std::vector<NamedStep>& steps) const;
  // How many of the steps the design allows, one after the other.
  Steps allowed_part(const Steps& steps);

  // The finding, if the steps cause the violation or lead to a state where it can become lasting.
  std::optional<Finding> confirm(const Violation& violation, const Steps& steps);
  // Likewise, but without any step that is not needed.
  std::optional<Finding> confirm_shrunk(const Violation& violation, const Steps& steps);

 private:
  struct Showing {
    Steps steps;
    Steps loop;
    Breach breach;
  };

  std::optional<Showing> show(const Violation& violation, const Steps& steps, IfNotAllowed policy,
                              std::size_t most_states);
  [[nodiscard]] Finding describe(const Violation& violation, Showing showing) const;

  std::shared_ptr<const Design> design_;
  Plan plan_;
  std::unique_ptr<RoomyWorld> world_;
  std::map<Actor, Index> places_;
  std::vector<Focus> foci_;
};

// Whether the violation is a state with no way out, and not the doing of one step.
bool is_lasting(Cause cause);

}  // namespace ackcheck
