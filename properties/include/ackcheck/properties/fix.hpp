// The changes that make a design keep its guarantees, and what its protections are good for.
#pragma once

#include <ackcheck/properties/check.hpp>
#include <set>

namespace ackcheck {

// One key of a design file.
struct Edit {
  std::vector<std::string> path;  // {"queues", "billing", "durable"}
  std::string value;              // YAML. null unsets the key.
  Origin origin;                  // Of the key, or else of its owner. Empty if the owner is new.

  // PATH=VALUE, as --set and with_overrides() take it.
  [[nodiscard]] std::string override_text() const;
};

// Something that a person would do, in one go.
struct Change {
  std::string what;  // "make queue billing durable"
  std::vector<Edit> edits;
  unsigned effort = 1;  // 1 for a setting; more for new topology, a migration or new code.
};

// The edits of all the changes, less those that a later one overwrites.
std::vector<Edit> edits_of(const std::vector<Change>& changes);
std::vector<std::string> overrides_of(const std::vector<Change>& changes);
// The words of each rabbitmqctl command that changes a policy which an edited setting is from.
std::vector<std::vector<std::string>> policy_commands(const std::vector<Change>& changes);

// The changes that bear on a finding, the likeliest first. None is proved.
std::vector<Change> remedies_for(const Design& design, const Finding& finding);
// For each protection that is on, the change that switches it off. `what` names the protection.
std::vector<Change> protections_of(const Design& design);

// What a fix does to a guarantee.
struct Effect {
  Guarantee guarantee = Guarantee::NoSilentLoss;
  Verdict before = Verdict::Inconclusive;
  Verdict after = Verdict::Inconclusive;
  std::optional<Violation> how;  // If it is violated afterwards.

  [[nodiscard]] bool breaks() const {
    return after == Verdict::Violated && before != Verdict::Violated;
  }
};

struct Fix {
  std::vector<Change> changes;
  // Why the changed design is only inconclusive. Empty if its guarantees are proved to hold.
  std::vector<std::string> gaps;
  std::vector<Effect> effects;  // For all five guarantees, on every queue.
};

struct FixReport {
  Report before;
  std::vector<Fix> fixes;       // Those that break least come first, then those of least effort.
  bool is_complete = false;     // No set of less effort was left untried.
  std::set<std::string> tried;  // Each change, as Change::what.
  std::size_t depth = 0;        // The most changes that were tried together.
  std::size_t designs = 0;      // How many changed designs were checked.
  std::size_t paths = 0;        // Of a large design: how many were fixed one by one.
  // What the first fix still does under any one of the faults that the design leaves out.
  std::vector<Finding> beyond;
};

// Whether each fix is also checked against the guarantees and faults that the design does not ask
// for.
enum class Effects : std::uint8_t { Check, Skip };

// It never waives a loss, drops a fault or removes a client. The time limit is for all its checks.
FixReport fix(const Design& design, const CheckOptions& options = {},
              Effects effects = Effects::Check);

}  // namespace ackcheck
