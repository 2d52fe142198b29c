// The broker takes an ack, a requeue or a reject, and finds the delivery by its tag.
#pragma once

#include "channel.hpp"

namespace ackcheck::ACKCHECK_HOST {

struct UnackedEntry {
  Subscription* subscription = nullptr;  // Null: there is none.
  Index position = kNone;
};

inline UnackedEntry find_unacked(Broker& broker, const Channel& channel, Index tag) {
  for (const Index index : channel.subscriptions) {
    Subscription& subscription = broker.subscriptions[index];
    const Index position = find_delivery(broker.queue_of(subscription), subscription, tag);
    if (position != kNone) return {&subscription, position};
  }
  return {};
}

// Lowers `tag` to that of the newest delivery below it.
inline UnackedEntry find_unacked_below(Broker& broker, const Channel& channel, Small& tag) {
  UnackedEntry newest;
  const Small bound = std::exchange(tag, 0);
  for (const Index index : channel.subscriptions) {
    Subscription& subscription = broker.subscriptions[index];
    const Queue& queue = broker.queue_of(subscription);
    for_each_unacked(queue, subscription, [&](Index at) {
      const Small own = queue.entries[at].tag;
      if (own >= bound || (newest.subscription != nullptr && own <= tag)) return;
      newest = {&subscription, at};
      tag = own;
    });
  }
  return newest;
}

// `is_named`: it is the delivery whose tag the frame has.
inline void settle_one(Broker& broker, UnackedEntry unacked, Settlement settlement, bool is_named) {
  Subscription& subscription = *unacked.subscription;
  Queue& queue = broker.queue_of(subscription);
  Entry& held = queue.entries[unacked.position];
  notify(broker, event::Settled{subscription, held.copy, settlement});
  --subscription.state->unacked;
  subscription.state->overdue -= held.overdue;
  if (settlement.disposition == Disposition::Requeue) {
    requeue(broker, queue, unacked.position,
            requeue_counts(settlement.by_nack, broker.settings.version), true);
    return enforce_limits(broker, queue);
  }
  // A message that is rejected without a requeue is dead-lettered (D1).
  if (settlement.disposition == Disposition::Reject) {
    return dead_letter(broker, queue, unacked.position, Removal::Rejected);
  }
  const Copy copy = remove(broker, queue, unacked.position, Removal::Acked).copy;
  notify(broker, event::Acked{subscription, copy, settlement, is_named});
}

// The oldest in flight. A tag that is not outstanding closes the channel (K6), and `multiple` also
// settles all lower ones (K5).
inline void take_settlement(Broker& broker, Channel& channel) {
  const Settlement settlement = channel.settlements[0];
  channel.settlements.erase(0);
  UnackedEntry unacked = find_unacked(broker, channel, settlement.tag);
  if (unacked.subscription == nullptr)
    return close_channel(broker, channel, CloseReason::UnknownTag);
  settle_one(broker, unacked, settlement, true);
  for (Small tag = settlement.tag; settlement.multiple != 0;) {
    unacked = find_unacked_below(broker, channel, tag);
    if (unacked.subscription == nullptr) return;
    settle_one(broker, unacked, settlement, false);
  }
}

}  // namespace ackcheck::ACKCHECK_HOST
