// The operations of a channel, which are all that a client can do. A publish, a commit or a
// settlement is only a frame on its way, until the broker takes it (confirms.hpp, settlement.hpp).
#pragma once

#include "subscription.hpp"

namespace ackcheck::ACKCHECK_HOST {

// Its connection is to a node that is up.
inline void open_channel(const Broker& broker, Channel& channel) {
  *channel.state = {.not_on = broker.cluster->down, .open = 1};
}

inline void lose_publishes(Broker& broker, const Channel& channel, CloseReason why) {
  for (Index at = 0; at < channel.publishes.size(); ++at) {
    notify(broker, event::PublishLost{channel, at, why});
  }
}

inline void drop_publishes(Broker& broker, Channel& channel, CloseReason why) {
  lose_publishes(broker, channel, why);
  channel.publishes.clear();
  channel.state->in_flight = 0;
}

// By either side. Frames in flight are lost, and unacked messages are requeued (K2).
inline void close_channel(Broker& broker, Channel& channel, CloseReason why) {
  if (!channel.state->open) return;
  notify(broker, event::ChannelClosed{channel, why});
  lose_publishes(broker, channel, why);
  for (const Settlement& settlement : channel.settlements) {
    notify(broker, event::SettlementLost{channel, settlement});
  }
  channel.settlements.clear();
  send(broker, channel, reply::Close{why});
  channel.publishes.clear();
  *channel.state = {};
  for (const Index subscription : channel.subscriptions) {
    end_subscription(broker, broker.subscriptions[subscription], why);
  }
}

// A connection that has no channel left still owns its exclusive queue, until it ends (L9).
inline void close_bare_connection(Broker& broker, Queue& declared) {
  if (declared.settings->exclusive) delete_if_deserted(broker, declared, true);
}

// To close a channel that only publishes, and has nothing under way, has no effect on anything
// else.
inline void close_if_idle(Channel& channel) {
  if (channel.publishes.empty() && channel.subscriptions.empty()) *channel.state = {};
}

inline void publish(const Broker& broker, Channel& channel, Index message, Index route) {
  PendingPublish sent = {.message = small(message), .route = small(route)};
  sent.awaited = routing_of(broker, sent).confirmed;
  channel.publishes.push_back(sent);
  ++channel.state->in_flight;
}

// A frame that is still in flight goes on its way, but any answer comes too late to matter.
inline void stop_waiting(Broker& broker, Channel& channel, Index position) {
  PendingPublish& publish = channel.publishes[position];
  publish.awaited = 0;
  if (publish.status == PublishStatus::InFlight) return;
  notify(broker, event::AnswerForgone{publish});
  channel.publishes.erase(position);
}

inline void commit(Channel& channel) { channel.state->committing = 1; }

// Its publishes are dropped, and what it has settled stays unacked (T1, T4).
inline void rollback(Broker& broker, Channel& channel) {
  drop_publishes(broker, channel, CloseReason::ClosedByClient);
  channel.settlements.clear();
}

// An exclusive queue takes only one connection (L9).
inline bool can_consume(const Broker& broker, const Queue& queue) {
  return is_available(broker, queue) &&
         !(queue.settings->exclusive && has_subscribers(broker, queue));
}

// Its settings have the prefetch that basic.qos gave the channel.
inline void consume(Broker& broker, Subscription& subscription) {
  subscription.state->subscribed = 1;
  notify(broker, event::Subscribed{subscription});
}

// What it holds stays unacked, unless the queue goes with its last consumer (K17).
inline void cancel(Broker& broker, Subscription& subscription) {
  Queue& queue = broker.queue_of(subscription);
  if (subscription.state->active) queue.state->has_active = 0;
  subscription.state->subscribed = subscription.state->active = 0;
  if (!queue.settings->auto_delete || has_subscribers(broker, queue)) return;
  for (const Index each : queue.subscriptions) *broker.subscriptions[each].state = {};
  delete_queue(broker, queue, Removal::AutoDeleted);
}

// basic.get, over a subscription that is not subscribed. Returns false if no message is ready.
inline bool get(Broker& broker, Subscription& subscription) {
  Queue& queue = broker.queue_of(subscription);
  if (queue.state->ready == 0) return false;
  send_head(broker, queue, subscription);
  return true;
}

inline void settle(Channel& channel, Settlement settlement) {
  channel.settlements.push_back(settlement);
}

// The client will never settle this delivery, so the consumer timeout is going to run out (K13).
// Returns false if the broker does not know the tag.
inline bool leave_unacked(Broker& broker, Subscription& subscription, Index tag) {
  Queue& queue = broker.queue_of(subscription);
  const Index position = find_delivery(queue, subscription, tag);
  if (position == kNone) return false;
  queue.entries[position].overdue = 1;
  ++subscription.state->overdue;
  return true;
}

}  // namespace ackcheck::ACKCHECK_HOST
