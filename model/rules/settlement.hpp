// The broker takes an ack, a requeue or a reject, and finds the delivery by its tag.
#pragma once

#include "subscription.hpp"

namespace ackcheck::ACKCHECK_RULES {

// `cause` is for an ack that settles another delivery than its handler's own.
inline void settle_one(System& sys, Queue& queue, Instance& instance, Index position, StepKind step,
                       Cause cause) {
  Entry& held = queue.entries[position];
  ACKCHECK_TELL(sys, Settled, .actor = at(instance), .other = at(queue), .message = held.message,
                .step = step);
  --instance.state->unacked;
  instance.state->abandoned -= held.abandoned;
  held.holder = small(kNone);
  if (step == StepKind::Requeue) {
    give_back(sys, queue, position, instance.plan->requeue_counts, true);
    return enforce_limits(sys, queue);
  }
  if (step == StepKind::Reject) return dead_letter(sys, queue, position, Cause::Rejected);  // D1
  const Entry entry = remove(sys, queue, position, Cause::None);
  const ExpectedDeliveries& expected = sys.copy_kind(entry.copy_kind).expected;
  if (cause != Cause::None) blame(sys, entry.message, expected, cause, instance.plan->place);
  release(sys, entry.message, expected, Cause::AckedUnprocessed, instance.plan->place);
}

// The broker takes the oldest frame of the channel.
inline void settle(System& sys, Queue& queue, Instance& instance) {
  const Settlement settlement = instance.settlements[0];
  const auto step = static_cast<StepKind>(settlement.step);
  instance.settlements.erase(0);
  const Index position = find_delivery(queue, instance, settlement.tag);
  if (position == kNone) return close_channel(sys, instance, Detail::UnknownTag);  // K6
  settle_one(sys, queue, instance, position, step,
             settlement.stale ? Cause::StaleAck : Cause::None);
  if (step != StepKind::AckMultiple) return;

  // K5. Going down from the newest leaves the lower tags as they are.
  for (Index below = settlement.tag;;) {
    Index newest = kNone;
    for_each_unacked(queue, instance, [&](Index at) {
      const Small tag = queue.entries[at].tag;
      if (tag < below && (newest == kNone || tag > queue.entries[newest].tag)) newest = at;
    });
    if (newest == kNone) return;
    below = queue.entries[newest].tag;
    settle_one(sys, queue, instance, newest, step,
               settlement.stale ? Cause::StaleAck : Cause::MultipleAck);
  }
}

}  // namespace ackcheck::ACKCHECK_RULES
