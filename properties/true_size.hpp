// Stretches a finding of a design with small numbers into a run of the design itself.
#pragma once

#include <ackcheck/sim/long_run.hpp>

#include "trace_validator.hpp"

namespace ackcheck {

// In all the long runs of one guarantee. A run that is kept takes about 500 bytes for each.
inline constexpr std::int64_t kMostEventsShown = 500'000;
inline constexpr std::int64_t kMostEventsTried = 20'000'000;

// A number that was made smaller, at one queue.
struct Scaled {
  Index queue = 0;
  std::uint64_t by = 0;         // How many more copies it takes to reach the true number.
  std::optional<Step> sending;  // What piles up there. Unset where copies multiply.
  unsigned poisoned = 0;        // How many poison messages it takes to fill the true windows.
};

class TrueSize {
 public:
  // The plan is of the design itself. The small one has so many messages for each producer.
  TrueSize(const Design& design, const Plan& plan, std::span<const Scaled> scaled,
           unsigned small_messages, const Budget& budget)
      : design_(design),
        plan_(plan),
        scaled_(scaled),
        small_messages_(small_messages),
        budget_(budget) {}

  std::optional<Finding> run_of(const Finding& small_finding);

 private:
  std::optional<Finding> after_piling_up(TraceValidator& validator, const Violation& violation,
                                         const Steps& steps, const Scaled& scaled);
  std::optional<Finding> with_flood(TraceValidator& validator, const Violation& violation,
                                    const Steps& steps, const Scaled& scaled);
  std::optional<Finding> show(TraceValidator& validator, const Violation& violation,
                              const std::function<bool(LongRun&)>& play);

  const Design& design_;
  const Plan& plan_;
  std::span<const Scaled> scaled_;
  unsigned small_messages_;
  const Budget& budget_;
  std::int64_t events_shown_left_ = kMostEventsShown;
  std::int64_t events_tried_left_ = kMostEventsTried;
};

}  // namespace ackcheck
