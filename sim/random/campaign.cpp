#include <ackcheck/sim/campaign.hpp>
#include <ackcheck/sim/random_run.hpp>
#include <ackcheck/sim/thread_pool.hpp>
#include <algorithm>
#include <mutex>

namespace ackcheck {
namespace {

// A thread takes runs of about this many messages in all at a time.
constexpr std::uint64_t kMessagesAtATime = 512;

void add_failure(CampaignResult& result, const CampaignResult::Failure& failure) {
  for (CampaignResult::Failure& known : result.failures) {
    if (!known.breach.is_like(failure.breach)) continue;
    if (failure.run < known.run) known = failure;
    return;
  }
  result.failures.push_back(failure);
}

void add_run(CampaignResult& result, const RunOutcome& outcome, std::uint64_t run,
             bool is_abandoned) {
  using End = RunOutcome::End;
  result.runs += is_abandoned || outcome.end == End::Stopped ? 0 : 1;
  result.steps += outcome.steps;
  result.endless_runs += outcome.end == End::EndlessLoop ? 1 : 0;
  result.unfinished_runs += outcome.end == End::StepLimit ? 1 : 0;
  for (const Breach& breach : outcome.found) add_failure(result, {breach, run});
}

}  // namespace

CampaignResult run_campaign(const Plan& plan, const Seeds& seeds, Budget& budget) {
  const std::uint64_t at_a_time = kMessagesAtATime / (plan.total_messages() + 1ULL) + 1;
  const auto threads = std::min<std::uint64_t>(budget.threads(), seeds.count / at_a_time + 1);
  std::atomic<std::uint64_t> next = 0;
  CampaignResult total;
  std::mutex total_mutex;
  const auto take_runs = [&](RandomRunner& runner, CampaignResult& own, bool reports) {
    for (std::uint64_t run = 0;
         !budget.reason_to_stop() && (run = next.fetch_add(at_a_time)) < seeds.count;) {
      for (const std::uint64_t end = std::min(run + at_a_time, seeds.count); run < end; ++run) {
        // A run that is abandoned has still seen its failures.
        const auto stopped = budget.attempt([&] { runner.run(seeds.first + run * seeds.stride); });
        add_run(own, runner.outcome(), run, stopped.has_value());
        if (stopped) return;
      }
      if (reports) budget.report(at_a_time * threads, 0);
    }
  };
  const auto take_part = [&](unsigned member) {
    RandomRunner runner(plan, budget);
    CampaignResult own;
    take_runs(runner, own, member == 0);
    const std::scoped_lock lock(total_mutex);
    for (const CampaignResult::Failure& failure : own.failures) add_failure(total, failure);
    total.runs += own.runs;
    total.steps += own.steps;
    total.endless_runs += own.endless_runs;
    total.unfinished_runs += own.unfinished_runs;
    total.coverage.add(runner.coverage());
  };
  const auto stopped = budget.attempt_in_full([&] { ThreadPool(threads).run(take_part); });
  if (total.runs < seeds.count) total.stopped = stopped;
  return total;
}

}  // namespace ackcheck
