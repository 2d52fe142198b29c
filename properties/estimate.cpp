#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/effective.hpp>
#include <ackcheck/properties/estimate.hpp>
#include <ackcheck/properties/shared_deadline.hpp>
#include <ackcheck/sim/budget.hpp>
#include <ackcheck/sim/timed.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

constexpr double kSecond = 1000;
// Messages in one run, of all producers together.
constexpr double kFlatOutMessages = 10'000;
constexpr double kMostMessages = 100'000;
constexpr double kLeastEach = 20;

// The design, ready to run with about `total` messages.
struct Bench {
  Bench(const Design& original, const EstimateOptions& options, double total)
      : design(asking_for(original, {Guarantee::NoSilentLoss})) {
    const double each =
        std::min(total, kMostMessages) / std::max<double>(1, std::ssize(design.producers));
    design.check.messages =
        options.messages.value_or(static_cast<unsigned>(std::max(each, kLeastEach)));
    design.check.max_faults = 1;
    validate(design);
    plan = compile(design);
  }

  Design design;
  Plan plan;
};

double messages_in(const Design& design, double milliseconds) {
  return design.timing.publish_rate * milliseconds / kSecond *
         static_cast<double>(design.producers.size());
}

std::optional<Latency> latency_of(std::vector<double> times) {
  if (times.empty()) return std::nullopt;
  std::ranges::sort(times);
  const auto at = [&](std::size_t percent) { return times[(times.size() - 1) * percent / 100]; };
  return Latency{at(50), at(95), at(99), times.back()};
}

void add(Toll& toll, std::uint64_t messages, std::uint64_t strikes) {
  toll.mean += (static_cast<double>(messages) - toll.mean) / static_cast<double>(strikes);
  toll.most = std::max(toll.most, messages);
}

void add(FaultCost& cost, const TimedResult& result) {
  if (!result.fault_struck) return;
  ++cost.strikes;
  add(cost.lost, result.lost, cost.strikes);
  add(cost.duplicated, result.duplicated, cost.strikes);
  add(cost.reported, result.reported, cost.strikes);
  cost.stalls |= result.is_endless;
}

void fill_in(Estimate& estimate, const Design& design, const EstimateOptions& options,
             const Budget& budget) {
  estimate.throughput = throughput_of(design, options);
  estimate.has_throughput = true;
  const auto run = [&](const Bench& bench, const TimedSetup& setup) {
    TimedResult result = run_timed(bench.design, bench.plan, setup);
    ++estimate.runs;
    estimate.steps += result.steps;
    if (options.limits.on_progress) options.limits.on_progress({estimate.runs});
    return result;
  };
  TimedResult disturbs_nothing =
      run(Bench(design, options, messages_in(design, 5 * kSecond)), {options.seed});
  estimate.until_confirmed = latency_of(std::move(disturbs_nothing.confirm_latencies));
  estimate.until_processed = latency_of(std::move(disturbs_nothing.processing_latencies));
  for (const Fault fault : faults_of(design.check).values()) {
    const Bench bench(design, options,
                      messages_in(design, (2 * kSecond) + silence_of(fault, design.timing)));
    FaultCost cost{fault};
    for (std::uint64_t i = 0; i < options.runs; ++i) {
      if (const auto reason = budget.reason_to_stop()) throw LimitReached(*reason);
      add(cost, run(bench, {options.seed + i, false, fault}));
    }
    estimate.faults.push_back(cost);
  }
}

}  // namespace

Throughput throughput_of(const Design& design, const EstimateOptions& options) {
  const Bench bench(design, options, kFlatOutMessages);
  const TimedResult result = run_timed(bench.design, bench.plan, {options.seed, true});
  const auto rate = [&](double time) {
    return time > 0 ? static_cast<double>(result.messages) * kSecond / time : 0;
  };
  return {rate(result.publishing_time), result.is_endless ? 0 : rate(result.processing_time)};
}

Estimate estimate(const Design& design, const EstimateOptions& options) {
  const Budget budget(options.limits);
  Estimate estimate;
  const auto stopped = budget.attempt([&] { fill_in(estimate, design, options, budget); });
  estimate.is_complete = !stopped;
  estimate.gap = stopped.value_or("");
  estimate.seconds = budget.seconds_used();
  return estimate;
}

}  // namespace ackcheck
