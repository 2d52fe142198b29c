// A node's consumers do not go all at once, and what one gives back may reach another meanwhile.
#pragma once

#include "channel.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline bool holds_any(const Broker& broker, const Queue& queue, Index subscriber) {
  const std::span<const Index> live = queue.subscriptions;
  return (subscriber < live.size() ? broker.subscriptions[live[subscriber]].state->unacked
                                   : queue.dead[subscriber - live.size()].unacked) > 0;
}

inline bool has_holder(const Broker& broker, const Queue& queue) {
  return any_below(count_subscribers(queue),
                   [&](Index at) { return holds_any(broker, queue, at); });
}

inline void disconnect_a_holder(Broker& broker, Queue& queue) {
  const std::span<const Index> live = queue.subscriptions;
  const Index first =
      broker.choose_where(Question::FirstNoticed, queue.index, count_subscribers(queue),
                          [&](Index at) { return holds_any(broker, queue, at); });
  if (first >= live.size()) return notice_dead_connection(broker, queue, first - live.size());
  close_channel(broker, broker.channels[broker.subscriptions[live[first]].channel],
                CloseReason::NodeDown);
}

// A quorum queue that restarts deals with its lost subscribers one by one, in any order. What one
// gives back may go to another meanwhile, and so uses up one more of its deliveries (R14).
inline void disconnect_in_turn(Broker& broker, Queue& queue) {
  const std::span<const Index> live = queue.subscriptions;
  while (has_holder(broker, queue)) {
    disconnect_a_holder(broker, queue);
    while (queue.state->ready > 0) {
      const Index next = choose_among({kNone}, broker, queue, Question::NextHolder);
      if (next == kNone) break;
      Entry& head = queue.entries[head_of(broker, queue)];
      if (next < live.size()) {
        hand_out(queue, head, broker.subscriptions[live[next]], 0);
      } else {
        hand_out_to_dead(queue, head, next - live.size());
      }
    }
  }
}

// The queue may take one step of its own. Returns whether it does.
inline bool carry_on(Broker& broker, Queue& queue) {
  if (can_forward(broker, queue) && broker.either(Question::DeadLetterArrives, queue.index)) {
    forward_dead_letter(broker, queue);
    return true;
  }
  if (queue.state->ready == 0) return false;
  return expire_at_once(broker, queue) ||
         (!shortcut::hands_nothing_over(broker, queue) && deliver_at_once(broker, queue, false));
}

// Whether it matters that a channel closes before the stop: what comes back may go to another
// consumer or queue, or give way to transient messages that the restart would have taken first.
inline bool feels_early_close(const Broker& broker, const Queue& queue) {
  const QueueSettings& settings = *queue.settings;
  const bool overflows = !is_replicated(queue) && settings.overflow == Overflow::DropHead &&
                         queue.entries.size() - queue.state->removed > settings.max_length;
  return (count_subscribers(queue) > 1 || settings.has_dead_letter_exchange || overflows) &&
         has_holder(broker, queue);
}

// A node that is stopped closes its channels one by one while its queues go on working (R16). What
// is still held when they stop is dealt with as after a kill.
inline void close_channels_in_turn(Broker& broker) {
  shortcut::prepare_stop(broker);
  while (const Index choice =
             broker.choose_where(Question::ClosesNext, 0, broker.queues.size() + 1, [&](Index at) {
               return at == 0 || feels_early_close(broker, broker.queues[at - 1]);
             })) {
    Queue& source = broker.queues[choice - 1];
    disconnect_a_holder(broker, source);
    const auto carries_on = [&](Queue& queue) {
      return (&queue == &source || source.settings->has_dead_letter_exchange) &&
             carry_on(broker, queue);
    };
    while (std::ranges::any_of(broker.queues, carries_on)) {
    }
  }
}

}  // namespace ackcheck::ACKCHECK_HOST
