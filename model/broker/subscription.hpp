// A subscription ends: with its channel, or some time after its connection has died.
#pragma once

#include "requeue.hpp"

namespace ackcheck::ACKCHECK_HOST {

// An exclusive queue goes with its connection (L9), and an auto-delete queue with its last consumer
// (L8). That comes before any limit, so nothing that the consumer held is dead-lettered.
inline void delete_if_deserted(Broker& broker, Queue& queue, bool connection_gone) {
  if (queue.state->interrupted || !queue.exists() || has_subscribers(broker, queue)) return;
  if (queue.settings->exclusive && connection_gone) {
    delete_queue(broker, queue, Removal::ExclusiveDeleted);
  } else if (queue.settings->auto_delete) {
    delete_queue(broker, queue, Removal::AutoDeleted);
  }
}

// The broker goes on counting the subscription, with all that it holds (K12).
inline void leave_dead_connection(Broker& broker, Queue& queue, const Subscription& subscription) {
  const Index position = queue.dead.size();
  const DeadConnection dead = {.consumer = small(subscription.consumer),
                               .unacked = subscription.state->unacked,
                               .active = subscription.state->active};
  if (shortcut::merges(broker, queue, dead)) return;
  queue.dead.push_back(dead);
  for_each_unacked(queue, subscription, [&](Index at) {
    Entry& entry = queue.entries[at];
    entry.status = Status::UnackedByDead;
    entry.dead_connection = small(position);
    entry.tag = entry.overdue = 0;
  });
}

// Entries name a dead connection by its position, so those of the later ones move up.
inline void erase_dead_connection(Queue& queue, Index which) {
  queue.dead.erase(which);
  Index later = 0;
  for (Index at = which; at < queue.dead.size(); ++at) later += queue.dead[at].unacked;
  for (Index at = 0; later > 0; ++at) {
    Entry& entry = queue.entries[at];
    if (entry.status != Status::UnackedByDead || entry.dead_connection < which) continue;
    --later;
    --entry.dead_connection;
  }
}

inline void notice_dead_connection(Broker& broker, Queue& queue, Index which) {
  const DeadConnection dead = queue.dead[which];
  notify(broker, event::DeadConnectionNoticed{queue, dead.consumer});
  requeue_all(broker, queue, dead.unacked, true, [which](const Entry& entry) {
    return entry.status == Status::UnackedByDead && entry.dead_connection == which;
  });
  if (dead.active) queue.state->has_active = 0;
  erase_dead_connection(queue, which);
  delete_if_deserted(broker, queue, true);
  enforce_limits(broker, queue);
}

inline void end_subscription(Broker& broker, Subscription& subscription, CloseReason why) {
  Queue& queue = broker.queue_of(subscription);
  const SubscriptionState state = *subscription.state;
  if (!subscription.is_in_use()) return;
  if (why == CloseReason::NetworkDrop) {
    leave_dead_connection(broker, queue, subscription);
    *subscription.state = {};
    return;
  }
  // From 4.3 on, the consumer timeout does not count towards the delivery limit (D12).
  const bool counts =
      why != CloseReason::ConsumerTimeout || broker.version().timeout_counts_as_delivery;
  requeue_all(broker, queue, state.unacked, counts, [&](const Entry& entry) {
    return entry.status == Status::Unacked && entry.subscription == subscription.index;
  });
  if (state.active) queue.state->has_active = 0;
  *subscription.state = {};
  if (state.subscribed) {
    delete_if_deserted(broker, queue,
                       why == CloseReason::NodeDown || why == CloseReason::ClientCrash);
  }
  enforce_limits(broker, queue);
}

}  // namespace ackcheck::ACKCHECK_HOST
