// No-duplicates and in-order, which are both about what has been processed from each queue.
#pragma once

#include <utility>

#include "ledger.hpp"

namespace ackcheck::ACKCHECK_HOST {

// Only known under those two guarantees.
inline bool was_processed(const Observed& sys, Copy copy) {
  return sys.processed_columns > 0 &&
         sys.processed[copy.message * sys.processed_columns + sys.kind_of(copy).queue] != 0;
}

// `repeated`: this very copy was delivered or tried before.
inline void judge_processing(Observed& sys, Copy copy, bool repeated) {
  const Index index = sys.kind_of(copy).queue;
  const QueuePlan& queue = sys.plan.queues[index];
  if (sys.processed_columns == 0 || !queue.watched) return;
  sys.coverage.has_processed = true;
  const Index message = copy.message;
  const bool before = std::exchange(sys.processed[message * sys.processed_columns + index], 1);
  if (sys.plan.guarantee == Guarantee::NoDuplicates) {
    const Cause cause = repeated ? Cause::Redelivered : Cause::SecondCopy;
    if (before) sys.breaches.push_back({cause, queue.place, message});
  } else if (!before) {
    Small& latest = sys.latest[index * sys.producer_count + message % sys.producer_count];
    if (message < latest) sys.breaches.push_back({Cause::Overtaken, queue.place, message});
    latest = std::max(latest, small(message + 1));
  }
}

}  // namespace ackcheck::ACKCHECK_HOST
