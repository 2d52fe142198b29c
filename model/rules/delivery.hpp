// A queue sends its head to a subscriber.
#pragma once

#include "entries.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline bool has_subscribers(const System& sys, const Queue& queue) {
  for (const Index instance : queue.plan->instances) {
    if (sys.instances[instance].state->subscribed) return true;
  }
  return !queue.dead.empty();
}

// Which subscriber is the single active one is left open until the first delivery.
inline bool has_room(const Queue& queue, const Instance& instance) {
  return instance.state->subscribed && instance.state->unacked < instance.plan->prefetch &&
         (!queue.state->has_active || instance.state->active);
}

inline bool has_room(const System& sys, const Queue& queue, const DeadConnection& dead) {
  return dead.unacked < sys.plan.consumers[dead.consumer].prefetch &&
         (!queue.state->has_active || dead.active);
}

// A queue's subscribers are numbered: its instances, then its dead connections.
inline Index count_subscribers(const Queue& queue) {
  return queue.plan->instances.size() + queue.dead.size();
}

inline bool has_room(const System& sys, const Queue& queue, Index subscriber) {
  const Indexes& live = queue.plan->instances;
  return subscriber < live.size() ? has_room(queue, sys.instances[live[subscriber]])
                                  : has_room(sys, queue, queue.dead[subscriber - live.size()]);
}

inline bool is_blank(const System& sys, const Instance& instance) {
  const InstanceState& state = *instance.state;
  return state.unacked == 0 && state.last_tag == 0 && state.not_on == 0 && !state.active &&
         instance.jobs.empty() && instance.stale.empty() && instance.settlements.empty() &&
         (instance.publisher == kNone || sys.publishers[instance.publisher].publications.empty());
}

// Picks a subscriber that has room. With `may_be_none`, the answer 0 picks kNone.
// Instance symmetry: of the blank instances of one consumer, the first stands for all.
inline Index choose_subscriber(const System& sys, const Queue& queue, Question question,
                               bool may_be_none) {
  const Indexes& live = queue.plan->instances;
  Indexes subscribers(may_be_none ? 1 : 0, kNone);
  Indexes answers(subscribers.size(), 0);
  const ConsumerPlan* has_blank = nullptr;
  for (Index at = 0; at < count_subscribers(queue); ++at) {
    if (!has_room(sys, queue, at)) continue;
    const bool is_alike = sys.plan.uses(Reduction::InstanceSymmetry) && at < live.size() &&
                          is_blank(sys, sys.instances[live[at]]);
    const ConsumerPlan* consumer = is_alike ? sys.instances[live[at]].plan : nullptr;
    if (!is_alike || std::exchange(has_blank, consumer) != consumer) {
      answers.push_back(subscribers.size());
    }
    subscribers.push_back(at);
  }
  return subscribers[subscribers.size() < 2
                         ? 0
                         : sys.chooser->choose_from(question, queue.index, answers)];
}

inline Index take_head(Queue& queue) {
  const Index position = head_of(queue);
  // A quorum queue delivers only what it has committed, and logs the delivery.
  if (is_replicated(queue)) mark_written_through(queue, position);
  if (queue.plan->single_active_consumer) queue.state->has_active = 1;
  return position;
}

inline void hand_out(Queue& queue, Entry& entry, Status status, Index holder, Small tag) {
  --queue.state->ready;
  note_shorter(queue);
  entry.status = status;
  entry.holder = small(holder);
  entry.tag = tag;
}

inline void forget_on_sending(System& sys, Queue& queue, Index position, Index consumer_place) {
  const Entry entry = remove(sys, queue, position, Cause::AutoAck);  // K1
  destroy(sys, entry.message, sys.copy_kind(entry.copy_kind).expected, Cause::AutoAck,
          consumer_place);
}

inline void deliver(System& sys, Queue& queue, Instance& instance) {
  const Index position = take_head(queue);
  Entry& entry = queue.entries[position];
  instance.state->active = queue.state->has_active;
  if (!instance.plan->auto_ack) count_up(instance.state->last_tag, instance.plan->place);
  const Small tag = instance.state->last_tag;
  instance.jobs.push_back({.message = entry.message,
                           .copy_kind = entry.copy_kind,
                           .tag = tag,
                           .redelivered = is_flagged(queue, entry),
                           .repeated = entry.redelivered});
  keep(sys, entry.message, sys.copy_kind(entry.copy_kind).expected);
  ACKCHECK_TELL(sys, Delivered, .actor = at(queue), .other = at(instance), .message = entry.message,
                .again = is_flagged(queue, entry));
  if (instance.plan->auto_ack) return forget_on_sending(sys, queue, position, instance.plan->place);
  ++instance.state->unacked;
  hand_out(queue, entry, Status::Unacked, instance.index, tag);
}

// Takes one dead connection out of a record that stands for many, and returns its position.
inline Index single_out(const System& sys, Queue& queue, Index which) {
  if (!queue.dead[which].many) return which;
  queue.dead[which].many = sys.either(Question::MoreDead, queue.index);
  queue.dead.push_back({.consumer = queue.dead[which].consumer});
  return queue.dead.size() - 1;
}

inline void deliver_to_dead(System& sys, Queue& queue, Index which) {
  DeadConnection& dead = queue.dead[which];
  const ConsumerPlan& consumer = sys.plan.consumers[dead.consumer];
  const Index position = take_head(queue);
  Entry& entry = queue.entries[position];
  dead.active = queue.state->has_active;
  ACKCHECK_TELL(sys, Delivered, .actor = at(queue), .other = at_place(consumer.place),
                .message = entry.message, .detail = Detail::DeadConnection,
                .again = is_flagged(queue, entry));
  if (consumer.auto_ack) return forget_on_sending(sys, queue, position, consumer.place);
  ++dead.unacked;
  hand_out(queue, entry, Status::UnackedByDead, which, 0);
}

// Returns false if no subscriber has room, or if the queue need not deliver and does not.
inline bool deliver_at_once(System& sys, Queue& queue, bool must = true) {
  const Indexes& instances = queue.plan->instances;
  const Index live = instances.size();
  const auto takes_it = [&](Index at) { return has_room(sys, queue, at); };
  const Index count = count_subscribers(queue);
  if (!is_available(sys, queue) || !any_below(count, takes_it)) return false;
  if (!must && !sys.either(Question::DeliversFirst, queue.index)) return false;
  const Index chosen = choose_subscriber(sys, queue, Question::WhichSubscriber, false);
  if (chosen < live) {
    deliver(sys, queue, sys.instances[instances[chosen]]);
  } else {
    deliver_to_dead(sys, queue, single_out(sys, queue, chosen - live));
  }
  return true;
}

// L21: one step can bring a queue several messages, and it delivers between them. It may go on
// while more than `most` are ready.
inline void deliver_down_to(System& sys, Queue& queue, Index most) {
  while (queue.state->ready > most && deliver_at_once(sys, queue, false)) {
  }
}

}  // namespace ackcheck::ACKCHECK_RULES
