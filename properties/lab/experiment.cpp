// Many runs of an experiment.
#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/wording.hpp>
#include <ackcheck/properties/experiment.hpp>
#include <ackcheck/sim/budget.hpp>
#include <ackcheck/sim/random.hpp>
#include <algorithm>
#include <set>

#include "../trace_validator.hpp"

namespace ackcheck {
namespace {

constexpr unsigned kMostStrikes = 20;

std::vector<std::string> gaps_in(const LabTally& tally, const Experiment& experiment) {
  std::vector<std::string> gaps;
  if (tally.runs == 0) gaps.emplace_back("there was no run");
  if (tally.faults.empty() && !faults_of(experiment.design.check).empty())
    gaps.emplace_back("no fault ever struck");
  if (tally.restless_runs > 0)
    gaps.push_back(std::to_string(tally.restless_runs) + " of the runs reached the step limit");
  for (const Property& property : experiment.properties) {
    if (property.kind == Property::Kind::Sometimes && !tally.reached.contains(property.name)) {
      gaps.push_back(in_quotes(property.name) + " never came true");
    }
  }
  return gaps;
}

}  // namespace

Property always(std::string name, Property::Test test) {
  return {Property::Kind::Always, std::move(name), std::move(test)};
}

Property at_rest(std::string name, Property::Test test) {
  return {Property::Kind::AtRest, std::move(name), std::move(test)};
}

Property sometimes(std::string name, Property::Test test) {
  return {Property::Kind::Sometimes, std::move(name), std::move(test)};
}

FaultSchedule random_schedule(const Design& design, std::uint64_t seed) {
  Random random(seed);
  FaultSchedule schedule = {.seed = random.next() >> 40U};
  const std::vector<Fault> faults = faults_of(design.check).values();
  if (faults.empty()) return schedule;
  // About as long as a run without faults.
  const Index horizon = std::min<std::uint64_t>(
      1 + design.check.messages * design.producers.size() * (3 + 4 * design.consumers.size()),
      kNone / 2);
  const Index most = std::min(design.check.max_faults, kMostStrikes);
  for (Index count = std::max(1 + random.below(most), 1 + random.below(most)); count > 0; --count) {
    // Some faults need a message that is not yet sent, so early moments get extra weight.
    const Index step =
        random.one_in(3) ? random.any_size_up_to(horizon) - 1 : random.below(horizon);
    schedule.strikes.push_back({step, faults[random.below(faults.size())]});
  }
  std::ranges::stable_sort(schedule.strikes, {}, &Strike::step);
  return schedule;
}

void LabTally::add(const LabRun& run) {
  ++runs;
  if (!run.came_to_rest && !run.failure) ++restless_runs;
  for (const Fault fault : std::set(run.faults.begin(), run.faults.end())) ++faults[fault];
  for (const std::string& name : run.reached) ++reached[name];
}

ExperimentReport simulate(const Experiment& experiment, const SimulateOptions& options) {
  if (options.shard >= options.shards) throw InputError({}, "the shard is not among the shards");
  Lab lab(experiment);
  Budget budget(options.limits);
  ExperimentReport report;
  std::optional<std::string> stopped;
  for (std::uint64_t at = options.shard; at < options.runs; at += options.shards) {
    stopped = budget.reason_to_stop();
    if (stopped) break;
    LabRun run = lab.run(random_schedule(experiment.design, options.seed + at));
    report.tally.add(run);
    budget.report(1, 0);
    if (!run.failure) continue;
    report.verdict = Verdict::Violated;
    report.failure = std::move(run.failure);
    report.failure->trace.seed = options.seed + at;
    return report;
  }
  report.gaps = gaps_in(report.tally, experiment);
  report.gaps.insert(report.gaps.end(), lab.unknowns().begin(), lab.unknowns().end());
  if (stopped) report.gaps.push_back(*stopped);
  report.verdict = report.gaps.empty() ? Verdict::NotFound : Verdict::Inconclusive;
  return report;
}

Report check(const Experiment& experiment, const CheckOptions& options) {
  if (!experiment.handlers.empty()) {
    throw InputError({}, "an exhaustive search cannot copy the state of the handler code of " +
                             in_quotes(experiment.handlers.begin()->first) + "; use simulate()");
  }
  if (!experiment.properties.empty()) {
    throw InputError({}, "an exhaustive search keeps no events to test " +
                             in_quotes(experiment.properties.front().name) + " on; use simulate()");
  }
  return check(experiment.design, options);
}

std::optional<Finding> shrink(const Trace& trace) {
  validate(*trace.design);
  TraceValidator validator(trace.design, row_of(trace.violation.cause).guarantee);
  Steps steps = validator.find_steps(trace.steps);
  steps.resize(std::min(steps.size(), trace.loop_start.value_or(steps.size())));
  std::optional<Finding> finding = validator.confirm_shrunk(trace.violation, steps);
  if (finding) finding->trace.seed = trace.seed;
  return finding;
}

}  // namespace ackcheck
