// A prefetch or a length limit that a few messages do not reach. Where messages or their copies
// pile up against one, the design is examined again with a small number in its place. What that
// finds is reported only with a run of the design itself, at its true size.
#pragma once

#include <ackcheck/properties/report.hpp>
#include <ackcheck/sim/budget.hpp>

namespace ackcheck {

struct AtLimits {
  std::vector<Finding> findings;
  std::vector<std::string> gaps;
  std::vector<std::string> scaled;  // Such as "prefetch 10 of consumer worker".
  Stats stats;

  [[nodiscard]] bool is_violated() const;
  void add_to(GuaranteeReport& report, Verdict clean) &&;
};

// With `in_full`, the answer is wanted complete, and not only what is quick to find.
using Examine = std::function<GuaranteeReport(const std::shared_ptr<const Design>&, bool in_full)>;

// `known` is what the design's own numbers and bounds have given, for the plan's guarantee.
AtLimits reach_large_numbers(const Design& design, const Plan& plan, const GuaranteeReport& known,
                             const Examine& examine, const Budget& budget);

}  // namespace ackcheck
