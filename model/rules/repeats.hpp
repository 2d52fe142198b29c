// A loop can pile up leftovers of one message without end: deliveries from closed channels, acks in
// flight, removals that are not yet written, and the copies that other queues take of a publish
// that one queue keeps refusing. The rules allow that, but no search could cover it. So a search
// takes only the runs in which these stay few, and notes whether that has ever left a run out.
#pragma once

#include "telling.hpp"

namespace ackcheck::ACKCHECK_RULES {

// Whether a search cuts off a run that has this many alike.
inline bool is_too_many(System& sys, Index alike) {
  const bool cut = sys.bounds_repeats && alike > kMostAlike;
  sys.coverage.has_cut_repeats |= cut;
  return cut;
}

// Whether each failure of this publish takes its sender nearer to giving up.
inline bool counts_failures(const System& sys, const Publisher& publisher, Index message) {
  if (publisher.instance == kNone)
    return sys.producers[publisher.index].plan->retries != kUnlimited;
  const ConsumerPlan& consumer = *sys.instances[publisher.instance].plan;
  if (consumer.max_attempts != kUnlimited &&
      sys.marks[message * sys.plan.mark_columns + consumer.marks].failures <
          consumer.max_attempts) {
    return true;
  }
  const auto escapes_the_count = [](const Instruction& each) {
    return each.is(StepKind::Retry) || each.is(StepKind::Reject) ||
           (each.is(StepKind::Ack) && each.handles_failure);
  };
  return sys.plan.queues[consumer.queue].delivery_limit != kUnlimited && consumer.requeue_counts &&
         std::ranges::none_of(consumer.program, escapes_the_count);
}

// The most copies of the message that any one queue or connection has.
inline Index most_copies_of(const System& sys, Index message) {
  std::ptrdiff_t most = 0;
  const auto is_copy = [message](const auto& each) { return each.message == message; };
  const auto is_held = [&](const Entry& each) {
    return is_copy(each) && each.status != Status::Removed;
  };
  for (const Queue& queue : sys.queues) {
    most = std::max(most, std::ranges::count_if(queue.entries, is_held) +
                              std::ranges::count_if(queue.leaving, is_copy));
  }
  for (const Instance& instance : sys.instances) {
    most = std::max(most, std::ranges::count_if(instance.jobs, is_copy));
  }
  for (const Publisher& publisher : sys.publishers) {
    most = std::max(most, std::ranges::count_if(publisher.publications, is_copy));
  }
  return most;
}

// Whether a fault may go on refusing this publish. It always may until the sender gives up.
inline bool may_refuse_again(System& sys, const Publisher& publisher, Index message) {
  return !sys.bounds_repeats || counts_failures(sys, publisher, message) ||
         !is_too_many(sys, most_copies_of(sys, message));
}

}  // namespace ackcheck::ACKCHECK_RULES
