#include <ackcheck/model/effective.hpp>
#include <ackcheck/properties/check.hpp>
#include <deque>

#include "guarantee_check.hpp"

namespace ackcheck {
namespace {

// Every search gets this far before any goes further, so that a large one cannot use up the budget
// before a small one has had its turn.
constexpr std::uint64_t kStatesAtFirst = 100'000;

}  // namespace

Report check(const Design& design, const CheckOptions& options) {
  validate(design);
  Budget budget(options.limits);
  const auto shared = std::make_shared<const Design>(design);
  std::deque<GuaranteeCheck> checks;
  std::vector<GuaranteeReport> reports;
  for (const Guarantee guarantee : guarantees_of(design).values()) {
    reports.push_back(
        checks.emplace_back(shared, guarantee, options.reductions, budget).run(kStatesAtFirst));
  }
  for (std::size_t at = 0; at < checks.size(); ++at) {
    if (checks[at].wants_more()) reports[at] = checks[at].run(SearchOptions{}.most_states);
  }
  return complete_report(design, std::move(reports), budget);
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
  Budget budget(options.limits);
  GuaranteeCheck again(design, guarantee, options.reductions, budget);
  replay.check = complete_report(*design, {again.run(SearchOptions{}.most_states)}, budget);
  return replay;
}

}  // namespace ackcheck
