// A loop can pile up leftovers of one message without end: deliveries from closed channels, acks in
// flight, removals that are not yet written, and the copies that other queues take of a publish
// that one queue keeps refusing. The rules allow that, but no search could cover it. So a search
// takes only the runs in which these stay few, and notes whether that has ever left a run out.
#pragma once

#include "model/world/host.hpp"

namespace ackcheck::ACKCHECK_HOST {

// Whether a search cuts off a run that has this many alike.
inline bool shortcut::is_too_many(Broker& broker, Index alike) {
  System& sys = system_of(broker);
  const bool cut = sys.bounds_repeats && alike > kMostAlike;
  sys.coverage.has_cut_repeats |= cut;
  return cut;
}

inline bool shortcut::has_too_many(Clients& sys, const List<Delivery>& stale,
                                   const Delivery& delivery) {
  return system_of(sys).bounds_repeats && is_too_many(sys, 1 + std::ranges::count(stale, delivery));
}

// Whether each failure of this publish takes its sender nearer to giving up.
inline bool counts_failures(System& sys, const Channel& publisher, Index message) {
  if (publisher.index < sys.producer_count)
    return sys.producers[publisher.index].plan->retries != kUnlimited;
  const ConsumerPlan& consumer = *owner_of(sys, publisher).plan;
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
  const auto is_copy = [message](const auto& each) { return each.copy.message == message; };
  const auto is_held = [&](const Entry& each) {
    return is_copy(each) && each.status != Status::Removed;
  };
  for (const Queue& queue : sys.queues) {
    most = std::max(most, std::ranges::count_if(queue.entries, is_held) +
                              std::ranges::count_if(queue.leaving, is_copy));
  }
  for (const Instance& instance : sys.instances) {
    most = std::max(most, std::ranges::count_if(instance.deliveries, is_copy));
  }
  for (const Channel& publisher : sys.publishers()) {
    most = std::max(
        most, std::ranges::count(publisher.publishes, small(message), &PendingPublish::message));
  }
  return most;
}

// A fault may always go on refusing a publish until its sender gives up.
inline bool shortcut::ends_refusals(Broker& broker, const Channel& channel, Index message) {
  System& sys = system_of(broker);
  return sys.bounds_repeats && !counts_failures(sys, channel, message) &&
         is_too_many(sys, most_copies_of(sys, message));
}

}  // namespace ackcheck::ACKCHECK_HOST
