// A queue takes deliveries back: where they go, and which limits then bite.
#pragma once

#include "queue.hpp"

namespace ackcheck::ACKCHECK_RULES {

// Puts an unacked entry back. Call enforce_limits() after the last.
inline void give_back(System& sys, Queue& queue, Index position, bool counts, bool asked_for) {
  Entry& held = queue.entries[position];
  held.holder = held.tag = held.abandoned = 0;
  held.redelivered = queue.plan->tracks_redelivered;
  const bool limited = queue.plan->delivery_limit != kUnlimited;
  if (limited && counts) count_up(held.count, queue.plan->place);  // D10
  // D20: before 4.3, no requeue that a consumer asks for is a failure.
  if (counts && !(asked_for && row_of(sys.plan.version).nack_counts_as_delivery)) {
    note_failed(sys, queue, held);
  }
  // K2a, K4: with no delivery limit, only what a closed channel held goes to the front of a quorum
  // queue. The count then marks it.
  const bool to_front = limited || !asked_for;
  if (is_replicated(queue) && !limited) held.count = to_front ? 1 : 0;
  const Entry entry = held;
  ACKCHECK_TELL(sys, Requeued, .actor = at(queue), .message = entry.message,
                .count = limited ? entry.count : 0U);
  if (!is_replicated(queue)) return make_ready(queue, position);  // K3

  // At the front, it is behind those returned before it.
  erase_entry(queue, position);
  const auto is_fresh = [limited](const Entry& other) {
    return other.status == Status::Ready && (limited ? !other.redelivered : other.count == 0);
  };
  const Index to =
      std::min(to_front ? find_entry(queue, is_fresh, position) : kNone, queue.entries.size());
  if (to > 0) mark_written_through(queue, to - 1);
  queue.entries.insert(to, entry);
  make_ready(queue, to);
}

// The first entry that has used up its deliveries (D9), or kNone. Returned ones are at the front.
inline Index find_exhausted(const Queue& queue) {
  if (queue.plan->delivery_limit == kUnlimited) return kNone;
  const Index at = find_entry(queue, [&](const Entry& entry) {
    return entry.status == Status::Ready &&
           (!entry.redelivered || entry.count > queue.plan->delivery_limit);
  });
  return at != kNone && queue.entries[at].redelivered ? at : kNone;
}

inline void enforce_limits(System& sys, Queue& queue) {
  const QueuePlan& plan = *queue.plan;
  for (Index at = find_exhausted(queue); at != kNone; at = find_exhausted(queue)) {
    note_reached(sys, Threshold::DeliveryLimit, plan.place);
    dead_letter(sys, queue, at, Cause::DeliveryLimit);
  }
  // Its node has gone down: the rest waits until every subscriber has been dealt with.
  if (queue.state->interrupted) return;
  while (plan.zero_ttl && queue.state->ready > 0) {
    dead_letter(sys, queue, head_of(queue), Cause::MessageExpired);  // D14
  }
  enforce_length(sys, queue);
  if (sys.any_node_up() && !queue.state->down) return;
  // R17: what its consumers held may have expired when it starts again.
  while (plan.has_consumer && queue.state->ready > 0 &&
         expire_at_once(sys, queue, Question::ExpiresAtStart)) {
  }
  send_held_anew(sys, queue);
}

inline void give_back_all(System& sys, Queue& queue, Status status, Index holder, Index count,
                          bool counts) {
  const auto is_held = [&](const Entry& entry) {
    return entry.status == status && entry.holder == holder;
  };
  for (Index position = 0; count > 0; --count) {
    position = find_entry(queue, is_held, position);
    give_back(sys, queue, position, counts, false);
  }
}

}  // namespace ackcheck::ACKCHECK_RULES
