// What a verdict rests on, and what it leaves out.
#pragma once

#include <ackcheck/properties/report.hpp>
#include <ackcheck/sim/budget.hpp>

namespace ackcheck {

// These say nothing of a system that does no work.
inline constexpr GuaranteeSet kAboutProcessing = {Guarantee::AtLeastOnce, Guarantee::NoDuplicates,
                                                  Guarantee::InOrder};

// Coverage by name, so that the runs of different parts add up.
struct Reached {
  EnumSet<Ending> endings;
  std::map<Actor, EnumSet<Threshold>> thresholds;
  bool has_processed = false;
  bool has_cut_repeats = false;

  void add(const Plan& plan, const Coverage& coverage);
};

void add_gap(GuaranteeReport& report, const std::string& gap);

bool has_finding(const std::vector<Finding>& findings, const Violation& violation);
// "max-length 100 of queue jobs"
std::string number_words(const Actor& owner, std::string_view key, Index value);

// Orders the findings, and gives the verdict: `clean` if nothing was found and there is no gap.
void give_verdict(GuaranteeReport& report, Verdict clean);

// Names what was not modelled or not reached, and gives the verdict.
void conclude(GuaranteeReport& report, const Plan& plan, const Reached& reached, Verdict clean);

// Adds the warnings, the assumptions and the totals to the reports of the guarantees.
Report complete_report(const Design& design, std::vector<GuaranteeReport> guarantees,
                       Budget& budget);

}  // namespace ackcheck
