// The changes that make a design keep its guarantees, and what its protections are good for.
#pragma once

#include <ackcheck/properties/render.hpp>
#include <set>

namespace ackcheck {

// The words of each rabbitmqctl command that changes a policy which an edited setting is from.
std::vector<std::vector<std::string>> policy_commands(const std::vector<Change>& changes);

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

std::string fix_text(const Design& design, const FixReport& report,
                     const RenderOptions& options = {});
std::string fix_json(const Design& design, const FixReport& report,
                     const RenderOptions& options = {});

// What a fix does to each guarantee, and how to try it.
std::vector<Fact> facts_of(const Fix& fix, const RenderOptions& options);
// The line of YAML to write, and where.
std::string yaml_line(const Edit& edit);
std::string where_words(const Edit& edit);
// How far the search for a fix went, as a sentence.
std::string search_words(const FixReport& report);

}  // namespace ackcheck
