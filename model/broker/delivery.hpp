// A queue sends its head to a subscriber.
#pragma once

#include <boost/container/small_vector.hpp>

#include "entries.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline bool has_subscribers(const Broker& broker, const Queue& queue) {
  for (const Index subscription : queue.subscriptions) {
    if (broker.subscriptions[subscription].state->subscribed) return true;
  }
  return !queue.dead.empty();
}

// Which subscriber is the single active one is left open until the first delivery.
inline bool has_room(const Queue& queue, const Subscription& subscription) {
  const SubscriptionState& state = *subscription.state;
  return state.subscribed && state.unacked < subscription.settings->prefetch &&
         (!queue.state->has_active || state.active);
}

inline bool has_room(const Broker& broker, const Queue& queue, const DeadConnection& dead) {
  return dead.unacked < consumer_settings(broker, dead.consumer).prefetch &&
         (!queue.state->has_active || dead.active);
}

// A queue's subscribers are numbered: its subscriptions, then its dead connections.
inline Index count_subscribers(const Queue& queue) {
  return queue.subscriptions.size() + queue.dead.size();
}

inline bool has_room(const Broker& broker, const Queue& queue, Index subscriber) {
  const std::span<const Index> live = queue.subscriptions;
  return subscriber < live.size() ? has_room(queue, broker.subscriptions[live[subscriber]])
                                  : has_room(broker, queue, queue.dead[subscriber - live.size()]);
}

using Subscribers = boost::container::small_vector<Index, 8>;

// Adds those that have room.
inline Index choose_among(Subscribers subscribers, Broker& broker, const Queue& queue,
                          Question question) {
  for (Index at = 0; at < count_subscribers(queue); ++at) {
    if (has_room(broker, queue, at)) subscribers.push_back(at);
  }
  if (subscribers.size() == 1) return subscribers[0];
  return choose_subscriber(broker, queue, question, {subscribers.data(), subscribers.size()});
}

inline Index take_head(const Broker& broker, Queue& queue) {
  const Index position = head_of(broker, queue);
  // A quorum queue delivers only what it has committed, and logs the delivery.
  if (is_replicated(queue)) mark_written_through(queue, position);
  return position;
}

inline void hand_out(Queue& queue, Entry& entry, Subscription& subscription, Small tag) {
  --queue.state->ready;
  note_shorter(queue);
  ++subscription.state->unacked;
  entry.status = Status::Unacked;
  entry.subscription = small(subscription.index);
  entry.tag = tag;
}

inline void hand_out_to_dead(Queue& queue, Entry& entry, Index which) {
  --queue.state->ready;
  note_shorter(queue);
  ++queue.dead[which].unacked;
  entry.status = Status::UnackedByDead;
  entry.dead_connection = small(which);
}

// With auto-ack the queue forgets a message as it sends it (K1).
inline void forget_on_sending(Broker& broker, Queue& queue, Index position, Index consumer) {
  notify(broker,
         event::AutoAcked{consumer, remove(broker, queue, position, Removal::AutoAcked).copy});
}

// For basic.deliver and basic.get-ok alike.
inline void send_head(Broker& broker, Queue& queue, Subscription& subscription) {
  const Index position = take_head(broker, queue);
  Entry& entry = queue.entries[position];
  Channel& channel = broker.channels[subscription.channel];
  const Small tag = next_tag(broker, channel, subscription);
  const bool flagged = is_flagged(queue, entry);
  send(broker, channel,
       reply::Deliver{subscription, entry.copy, tag, flagged, entry.redelivered != 0});
  notify(broker, event::Delivered{subscription, entry.copy, flagged});
  if (subscription.settings->auto_ack) {
    return forget_on_sending(broker, queue, position, subscription.consumer);
  }
  hand_out(queue, entry, subscription, tag);
}

inline void deliver(Broker& broker, Queue& queue, Subscription& subscription) {
  if (queue.settings->single_active_consumer)
    queue.state->has_active = subscription.state->active = 1;
  send_head(broker, queue, subscription);
}

inline void deliver_to_dead(Broker& broker, Queue& queue, Index which) {
  which = shortcut::single_out(broker, queue, which);
  DeadConnection& dead = queue.dead[which];
  if (queue.settings->single_active_consumer) queue.state->has_active = dead.active = 1;
  const Index position = take_head(broker, queue);
  Entry& entry = queue.entries[position];
  notify(broker,
         event::DeliveredToDead{queue, dead.consumer, entry.copy, is_flagged(queue, entry)});
  if (consumer_settings(broker, dead.consumer).auto_ack) {
    return forget_on_sending(broker, queue, position, dead.consumer);
  }
  hand_out_to_dead(queue, entry, which);
}

// Returns false if no subscriber has room, or if the queue need not deliver and does not.
inline bool deliver_at_once(Broker& broker, Queue& queue, bool must = true) {
  const auto takes_it = [&](Index at) { return has_room(broker, queue, at); };
  if (!is_available(broker, queue) || !any_below(count_subscribers(queue), takes_it)) return false;
  if (!must && !broker.either(Question::DeliversFirst, queue.index)) return false;
  const Index chosen = choose_among({}, broker, queue, Question::WhichSubscriber);
  const std::span<const Index> live = queue.subscriptions;
  if (chosen < live.size()) {
    deliver(broker, queue, broker.subscriptions[live[chosen]]);
  } else {
    deliver_to_dead(broker, queue, chosen - live.size());
  }
  return true;
}

// One step can bring a queue several messages, and it delivers between them (L21). It may go on
// while more than `most` are ready.
inline void deliver_down_to(Broker& broker, Queue& queue, Index most) {
  while (queue.state->ready > most && deliver_at_once(broker, queue, false)) {
  }
}

}  // namespace ackcheck::ACKCHECK_HOST
