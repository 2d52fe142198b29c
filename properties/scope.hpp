// What a verdict rests on, and what it leaves out.
#pragma once

#include <ackcheck/properties/report.hpp>
#include <ackcheck/sim/budget.hpp>

namespace ackcheck {

// Coverage by name, so that the runs of different parts add up.
struct Reached {
  EnumSet<Ending> endings;
  std::map<Actor, EnumSet<Threshold>> thresholds;

  void add(const Plan& plan, const Coverage& coverage);
};

void add_gap(GuaranteeReport& report, const std::string& gap);

// Orders the findings, names what was not reached, and gives the verdict: `clean` if nothing was
// found and there is no gap.
void conclude(GuaranteeReport& report, const Plan& plan, const Reached& reached, Verdict clean);

// Adds the warnings, the assumptions and the totals to the reports of the guarantees.
Report complete_report(const Design& design, std::vector<GuaranteeReport> guarantees,
                       Budget& budget);

}  // namespace ackcheck
