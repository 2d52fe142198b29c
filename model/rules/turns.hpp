// A node's consumers do not go all at once, and what one gives back may reach another meanwhile.
#pragma once

#include "subscription.hpp"
#include "transit.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline Small& unacked_by(System& sys, Queue& queue, Index subscriber) {
  const Indexes& live = queue.plan->instances;
  return subscriber < live.size() ? sys.instances[live[subscriber]].state->unacked
                                  : queue.dead[subscriber - live.size()].unacked;
}

inline bool has_holder(System& sys, Queue& queue) {
  return any_below(count_subscribers(queue),
                   [&](Index at) { return unacked_by(sys, queue, at) > 0; });
}

inline void disconnect_a_holder(System& sys, Queue& queue) {
  const Indexes& live = queue.plan->instances;
  const Index first =
      sys.choose_where(Question::FirstNoticed, queue.index, count_subscribers(queue),
                       [&](Index at) { return unacked_by(sys, queue, at) > 0; });
  if (first >= live.size()) return notice_dead_connection(sys, queue, first - live.size());
  close_channel(sys, sys.instances[live[first]], Detail::NodeDown);
}

// R14: a quorum queue that restarts deals with its lost subscribers one by one, in any order. What
// one gives back may go to another meanwhile, and so uses up one more of its deliveries.
inline void disconnect_in_turn(System& sys, Queue& queue) {
  const Indexes& live = queue.plan->instances;
  while (has_holder(sys, queue)) {
    disconnect_a_holder(sys, queue);
    while (queue.state->ready > 0) {
      const Index next = choose_subscriber(sys, queue, Question::NextHolder, true);
      if (next == kNone) break;
      ++unacked_by(sys, queue, next);
      Entry& head = queue.entries[head_of(queue)];
      if (next < live.size()) {
        hand_out(queue, head, Status::Unacked, live[next], 0);
      } else {
        hand_out(queue, head, Status::UnackedByDead, next - live.size(), 0);
      }
    }
  }
}

// Quiet stops. What a stopping node hands to another manual-ack consumer comes back to the queue,
// which can deliver it again after the restart. If a spare delivery can do no harm of its own, all
// that the hand-over adds is one to the delivery count, as R14 does too. So it is made only where
// that count could send a dead letter before the stop, and is then taken never to arrive.
inline bool stops_quietly(const System& sys, const Queue& queue) {
  const auto acks_at_once = [&](Index instance) { return sys.instances[instance].plan->auto_ack; };
  return sys.plan.uses(Reduction::QuietStops) && !queue.plan->counts_subscribers() &&
         std::ranges::none_of(queue.plan->instances, acks_at_once);
}

inline bool hand_over_head(System& sys, Queue& queue) {
  if (!stops_quietly(sys, queue)) return deliver_at_once(sys, queue, false);
  const QueuePlan& plan = *queue.plan;
  if (plan.delivery_limit == kUnlimited || !plan.has_dead_letter_exchange) return false;
  return deliver_at_once(sys, queue, false);
}

// The queue may take one step of its own. Returns whether it does.
inline bool carry_on(System& sys, Queue& queue) {
  if (can_forward(sys, queue) && sys.either(Question::DeadLetterArrives, queue.index)) {
    forward_dead_letter(sys, queue);
    return true;
  }
  return queue.state->ready > 0 && (expire_at_once(sys, queue) || hand_over_head(sys, queue));
}

// R16: a node that is stopped closes its channels one by one while its queues go on working. What
// is still held when they stop is dealt with as after a kill.
inline void close_channels_in_turn(System& sys) {
  // What further merged dead connections could do here, they can do just before the stop.
  for (Queue& queue : sys.queues) {
    for (DeadConnection& dead : queue.dead) dead.many = 0;
    if (!stops_quietly(sys, queue)) continue;
    for (const Index index : queue.plan->instances) {
      Instance& instance = sys.instances[index];
      instance.state->hears_nothing = instance.state->subscribed && instance.jobs.empty();
    }
  }
  const auto can_pass_on = [&](Queue& queue) {
    return (count_subscribers(queue) > 1 || queue.plan->has_dead_letter_exchange) &&
           has_holder(sys, queue);
  };
  while (const Index choice = sys.choose_where(
             Question::ClosesNext, 0, sys.queues.size() + 1,
             [&](Index at) { return at == 0 || can_pass_on(sys.queues[at - 1]); })) {
    Queue& source = sys.queues[choice - 1];
    disconnect_a_holder(sys, source);
    const auto carries_on = [&](Queue& queue) {
      return (&queue == &source || source.plan->has_dead_letter_exchange) && carry_on(sys, queue);
    };
    while (std::ranges::any_of(sys.queues, carries_on)) {
    }
  }
}

}  // namespace ackcheck::ACKCHECK_RULES
