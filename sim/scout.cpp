#include <ackcheck/sim/demonstrator.hpp>
#include <ackcheck/sim/random_run.hpp>
#include <ackcheck/sim/scout.hpp>

namespace ackcheck {

SearchResult scout(const Plan& plan, Budget& budget, const ScoutEffort& effort) {
  SearchResult result;
  RandomRunner runner(plan, budget, effort.drain_rounds);
  Demonstrator demonstrator(plan);
  std::vector<Breach> seen;
  std::uint64_t steps_taken = 0;
  for (std::uint64_t seed = 0;
       seed < effort.runs && steps_taken < effort.steps && !budget.reason_to_stop(); ++seed) {
    const RunOutcome outcome = runner.run(seed);
    // A run that does not settle costs far more than its steps.
    steps_taken += outcome.end == RunOutcome::End::StepLimit ? effort.steps / 10 : outcome.steps;
    for (const Breach& breach : outcome.found) {
      if (breach.is_among(seen) || budget.reason_to_stop()) continue;
      seen.push_back(breach);
      const Steps steps = runner.steps_until(seed, breach).value_or(Steps{});
      if (std::optional<Steps> shrunk = demonstrator.shrink(breach, steps)) {
        result.found.push_back({breach, std::move(*shrunk)});
      }
    }
  }
  result.coverage = runner.coverage();
  return result;
}

}  // namespace ackcheck
