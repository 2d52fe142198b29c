// What safety costs (docs/timing.md). These are estimates from design.timing, never verdicts.
#pragma once

#include <ackcheck/model/design.hpp>
#include <ackcheck/sim/limits.hpp>
#include <string>

namespace ackcheck {

// Messages a second, with the producers sending as fast as they can.
struct Throughput {
  double published = 0;
  double processed = 0;  // 0 if nothing is.
};

// In milliseconds.
struct Latency {
  double p50 = 0;
  double p95 = 0;
  double p99 = 0;
  double max = 0;
};

// A number of messages, over the runs in which a fault struck.
struct Toll {
  double mean = 0;
  std::uint64_t most = 0;
};

struct FaultCost {
  Fault fault = Fault::BrokerCrash;
  std::uint64_t strikes = 0;  // 0: the design gives it nothing to strike.
  Toll lost;
  Toll duplicated;
  Toll reported;
  bool stalls = false;  // Some run did not come to rest.
};

struct Estimate {
  Throughput throughput;
  // At timing.publish_rate, from a message's first publish. Unset if there is no such event.
  std::optional<Latency> until_confirmed;
  std::optional<Latency> until_processed;
  std::vector<FaultCost> faults;
  bool is_complete = true;  // Otherwise a limit left some faults out, or more.
  std::string gap;          // Which limit.
  bool has_throughput = false;
  std::uint64_t runs = 0;
  std::uint64_t steps = 0;
  double seconds = 0;
};

struct EstimateOptions {
  std::uint64_t seed = 1;
  std::uint64_t runs = 10;           // For each fault of design.check.
  std::optional<unsigned> messages;  // For each producer in each run. Unset: enough.
  Limits limits;
};

// Both throw InputError for a design that is not valid. Only the first heeds the limits.
Estimate estimate(const Design& design, const EstimateOptions& options = {});
Throughput throughput_of(const Design& design, const EstimateOptions& options = {});

}  // namespace ackcheck
