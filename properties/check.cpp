#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/properties/check.hpp>
#include <deque>

#include "guarantee_check.hpp"
#include "large_numbers.hpp"

namespace ackcheck {
namespace {

const std::uint64_t kAnySize = SearchOptions{}.most_states;

Warning ask_for_bug_report(const Design& design, const std::vector<std::string>& missed) {
  return {"missed-by-search",
          fmt::format("a random run found {}, which the search missed. The finding is real, but the "
                      "miss is a bug in ackcheck: please report it, with this design",
                      fmt::join(missed, ", ")),
          design.check.at};
}

// Every search gets some way before any goes further, and those for a guarantee that is violated
// already get little time, so that none can use up the budget before another has had its turn.
Report check_guarantees(const std::shared_ptr<const Design>& design, GuaranteeSet guarantees,
                        const CheckOptions& options) {
  Budget budget(options.limits);
  std::deque<GuaranteeCheck> checks;
  std::vector<GuaranteeReport> reports;
  for (const Guarantee guarantee : guarantees.values()) {
    reports.push_back(
        checks.emplace_back(design, guarantee, options, budget).run(options.states_of_small_search));
  }
  std::vector<AtLimits> at_limits;
  for (std::size_t at = 0; at < checks.size(); ++at) {
    const auto examine = [&](const std::shared_ptr<const Design>& scaled, bool in_full) {
      GuaranteeCheck check(scaled, reports[at].guarantee, options, budget);
      GuaranteeReport report = check.run(options.states_of_small_search);
      const bool goes_on = in_full && check.wants_more() && report.verdict != Verdict::Violated;
      return goes_on ? check.run(kAnySize) : report;
    };
    at_limits.push_back(reach_large_numbers(*design, checks[at].plan(), reports[at], examine, budget));
  }
  for (const bool violated : {true, false}) {
    budget.hurry(violated && options.reductions);
    for (std::size_t at = 0; at < checks.size(); ++at) {
      const bool is_violated = reports[at].verdict == Verdict::Violated || at_limits[at].is_violated();
      if (checks[at].wants_more() && is_violated == violated) reports[at] = checks[at].run(kAnySize);
    }
  }
  std::vector<std::string> missed;
  for (std::size_t at = 0; at < checks.size(); ++at) {
    std::move(at_limits[at]).add_to(reports[at], Verdict::Holds);
    if (!options.challenges_holds || reports[at].verdict != Verdict::Holds) continue;
    std::ranges::copy(checks[at].challenge(reports[at]), std::back_inserter(missed));
  }
  Report report = complete_report(*design, std::move(reports), budget);
  if (!missed.empty()) report.warnings.push_back(ask_for_bug_report(*design, missed));
  return report;
}

}  // namespace

Report check(const Design& design, const CheckOptions& options) {
  validate(design);
  return check_guarantees(std::make_shared<const Design>(design), guarantees_of(design), options);
}

Replay replay(const Trace& trace, const CheckOptions& options) {
  validate(*trace.design);
  const Guarantee guarantee = row_of(trace.violation.cause).guarantee;
  auto design = std::make_shared<Design>(*trace.design);
  if (!guarantees_of(*design).contains(guarantee)) {
    design->check.guarantees.insert(guarantee);
    for (Queue& queue : design->queues) queue.guarantees.reset();
  }
  Witness witness(design, guarantee);
  const Steps allowed = witness.allowed_part(witness.find_steps(trace.steps));
  const bool all_taken = allowed.size() == trace.steps.size();
  // The witness finds the loop again by itself, if it is still there.
  const std::size_t way_in = std::min(allowed.size(), trace.loop_start.value_or(allowed.size()));
  Replay replay;
  if (all_taken || !is_lasting(trace.violation.cause)) {
    replay.finding = witness.confirm(trace.violation, {allowed.begin(), allowed.begin() + way_in});
  }
  if (replay.finding) {
    replay.finding->trace.seed = trace.seed;
    replay.result = Replay::Result::Reproduced;
    replay.run = replay.finding->run;
    return replay;
  }
  replay.result = all_taken ? Replay::Result::NotReproduced : Replay::Result::Diverged;
  replay.run = record(witness.plan(), allowed);
  replay.check = check_guarantees(design, {guarantee}, options);
  return replay;
}

}  // namespace ackcheck
