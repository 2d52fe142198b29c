#include <ackcheck/sim/random_run.hpp>
#include <ackcheck/sim/sample.hpp>
#include <ackcheck/sim/trace_minimiser.hpp>

namespace ackcheck {

SearchResult sample_runs(const Plan& plan, Budget& budget, const SampleEffort& effort) {
  SearchResult result;
  // A loop breaks no guarantee that needs no way out.
  const bool loops_matter = plan.needs_way_out();
  RandomRunner runner(plan, budget,
                      {std::min(effort.drain_rounds, loops_matter ? kNone : 1), loops_matter});
  TraceMinimiser minimiser(plan);
  std::vector<Breach> seen;
  std::uint64_t steps_taken = 0;
  for (std::uint64_t seed = 0;
       seed < effort.runs && steps_taken < effort.steps && !budget.reason_to_stop(); ++seed) {
    const RunOutcome outcome = runner.run(seed);
    steps_taken += outcome.steps + outcome.loop_states;
    // States that keep growing cost far more than steps.
    if (loops_matter && outcome.end == RunOutcome::End::StepLimit) steps_taken += effort.steps / 10;
    for (const Breach& breach : outcome.found) {
      if (breach.is_among(seen) || budget.reason_to_stop()) continue;
      seen.push_back(breach);
      const Steps steps = runner.steps_until(seed, breach).value_or(Steps{});
      if (std::optional<Steps> shrunk = minimiser.shrink(breach, steps)) {
        result.found.push_back({breach, std::move(*shrunk)});
      }
    }
  }
  result.coverage = runner.coverage();
  return result;
}

}  // namespace ackcheck
