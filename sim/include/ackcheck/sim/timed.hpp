// The model under a virtual clock: of the actions that a state allows, the one that is due first
// is taken.
#pragma once

#include <ackcheck/model/plan.hpp>

namespace ackcheck {

struct TimedSetup {
  std::uint64_t seed = 1;
  bool is_flat_out = false;    // Producers send as fast as they can, not at timing.publish_rate.
  std::optional<Fault> fault;  // It strikes once, within the first second.
};

// Times are in milliseconds.
struct TimedResult {
  std::uint64_t messages = 0;
  double publishing_time = 0;  // Until the producers and the broker are done with the last publish.
  double processing_time = 0;  // Until the last message is processed. 0 if none is.
  std::vector<double> confirm_latencies;     // From a message's first publish to its confirm.
  std::vector<double> processing_latencies;  // To the end of its processing, in each queue.
  std::uint64_t lost = 0;
  std::uint64_t duplicated = 0;
  std::uint64_t reported = 0;
  std::uint64_t steps = 0;
  bool fault_struck = false;
  bool is_endless = false;  // It was cut short, since nothing new happened any more.
};

// For how long the fault holds traffic up before anyone notices it.
double silence_of(Fault fault, const Timing& timing);

// `plan` is the design, compiled for no-silent-loss.
TimedResult run_timed(const Design& design, const Plan& plan, const TimedSetup& setup);

}  // namespace ackcheck
