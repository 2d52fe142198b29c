#include <fmt/core.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/properties/check.hpp>
#include <ackcheck/sim/campaign.hpp>
#include <ackcheck/sim/random_run.hpp>
#include <algorithm>

#include "large_numbers.hpp"
#include "scope.hpp"
#include "trace_validator.hpp"

namespace ackcheck {
namespace {

// Steps cannot be left out of a long run one by one in reasonable time, so the same failure is
// first looked for among fewer messages, in this many runs for each number of them.
constexpr unsigned kRunsWithFewerMessages = 1000;
constexpr unsigned kMostOfFewerMessages = 32;

// For playing a failure again once the time is up. Only the checkpoints end that.
const Budget& unhurried() {
  static const Budget budget({.threads = 1,
                              .time = std::chrono::duration<double>::max(),
                              .memory_bytes = std::numeric_limits<std::uint64_t>::max()});
  return budget;
}

// It is shrunk if the budget allows.
std::optional<Finding> finding_of_run(TraceValidator& validator, RandomRunner& runner,
                                      std::uint64_t seed, const Breach& breach,
                                      const Budget& budget) {
  const std::optional<Steps> steps = runner.steps_until(seed, breach);
  if (!steps) return std::nullopt;
  const Violation violation = {breach.cause, validator.plan().places[breach.place]};
  std::optional<Finding> finding;
  const auto stopped =
      budget.attempt([&] { finding = validator.confirm_shrunk(violation, *steps); });
  return stopped ? validator.confirm(violation, *steps) : finding;
}

std::optional<Finding> finding_among_fewer(const Design& design, Guarantee guarantee,
                                           std::uint64_t seed, const Breach& breach,
                                           const Budget& budget) {
  for (unsigned messages = 1; messages <= kMostOfFewerMessages && messages < design.check.messages;
       messages *= 2) {
    auto smaller = std::make_shared<Design>(design);
    smaller->check.messages = messages;
    TraceValidator validator(smaller, guarantee);
    RandomRunner runner(validator.plan(), unhurried());
    Random seeds(seed);
    for (unsigned run = 0; run < kRunsWithFewerMessages; ++run) {
      if (auto finding = finding_of_run(validator, runner, seeds.next(), breach, budget)) {
        return finding;
      }
    }
  }
  return std::nullopt;
}

GuaranteeReport simulate_guarantee(TraceValidator& validator, const Seeds& seeds, Budget& budget,
                                   std::vector<Warning>& warnings) {
  const double start = budget.seconds_used();
  const Design& design = validator.design();
  const Plan& plan = validator.plan();
  const Guarantee guarantee = plan.guarantee;
  const CampaignResult campaign = run_campaign(plan, seeds, budget);
  GuaranteeReport report = {.guarantee = guarantee,
                            .stats = {.runs = campaign.runs, .steps = campaign.steps}};

  // A failure that has been seen is told, even once the time is up.
  const auto tell_failures = [&] {
    RandomRunner runner(plan, unhurried());
    for (const auto& [breach, run] : campaign.failures) {
      const std::uint64_t seed = seeds.first + run * seeds.stride;
      std::optional<Finding> finding;
      if (plan.messages > 4) {
        budget.attempt(
            [&] { finding = finding_among_fewer(design, guarantee, seed, breach, budget); });
      }
      if (!finding) finding = finding_of_run(validator, runner, seed, breach, budget);
      if (!finding) {
        add_gap(report, fmt::format("the failure of seed {} could not be played again", seed));
        continue;
      }
      finding->trace.seed = seed;
      report.findings.push_back(std::move(*finding));
    }
  };
  const auto untold = campaign.failures.empty()
                          ? std::nullopt
                          : budget.attempt(tell_failures, Budget::Phase::Showing);
  if (untold) add_gap(report, *untold);
  if (untold && report.findings.empty()) {
    add_gap(report, fmt::format("the run of seed {} failed, but was not played again",
                                seeds.first + campaign.failures.front().run * seeds.stride));
  }
  if (campaign.stopped) add_gap(report, *campaign.stopped);
  if (campaign.unfinished_runs > 0) {
    add_gap(report, fmt::format("{} of the runs reached the step limit", campaign.unfinished_runs));
  }
  if (campaign.endless_runs > 0 && guarantee != Guarantee::Progress) {
    warnings.push_back(
        {"endless-runs",
         fmt::format("{} of the runs for {} ended in an endless loop; check progress to see it",
                     campaign.endless_runs, name_of(guarantee)),
         design.check.at});
  }
  Reached reached;
  reached.add(plan, campaign.coverage);
  conclude(report, plan, reached, Verdict::NotFound);
  report.stats.seconds = budget.seconds_used() - start;
  return report;
}

}  // namespace

Report simulate(const Design& design, const SimulateOptions& options) {
  validate(design);
  if (options.shard >= options.shards) throw InputError({}, "the shard is not among the shards");
  Budget budget(options.limits);
  const Seeds seeds = {
      options.seed + options.shard,
      options.runs / options.shards + (options.shard < options.runs % options.shards ? 1 : 0),
      options.shards};
  const auto shared = std::make_shared<const Design>(design);
  std::vector<GuaranteeReport> reports;
  std::vector<Warning> warnings;
  for (const Guarantee guarantee : guarantees_of(design).values()) {
    GuaranteeReport& report = reports.emplace_back(GuaranteeReport{.guarantee = guarantee});
    std::optional<TraceValidator> validator;
    const auto examine = [&](const std::shared_ptr<const Design>& scaled, bool /*in_full*/) {
      TraceValidator of_scaled(scaled, guarantee);
      std::vector<Warning> said_already;
      return simulate_guarantee(of_scaled, seeds, budget, said_already);
    };
    std::optional<std::string> stopped = budget.attempt([&] {
      report = simulate_guarantee(validator.emplace(shared, guarantee), seeds, budget, warnings);
    });
    if (!stopped && validator) {
      stopped = budget.attempt_in_full([&] {
        reach_large_numbers(design, validator->plan(), report, examine, budget)
            .add_to(report, Verdict::NotFound);
      });
    }
    if (stopped) add_gap(report, *stopped);
    give_verdict(report, Verdict::NotFound);
  }
  Report report = complete_report(design, std::move(reports), budget);
  report.warnings.insert(report.warnings.end(), warnings.begin(), warnings.end());
  return report;
}

}  // namespace ackcheck
