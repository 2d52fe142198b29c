// A queue takes deliveries back: where they go, and which limits then bite.
#pragma once

#include "dead_letters.hpp"

namespace ackcheck::ACKCHECK_HOST {

// Puts an unacked entry back. Call enforce_limits() after the last.
inline void requeue(Broker& broker, Queue& queue, Index position, bool counts, bool asked_for) {
  Entry& held = queue.entries[position];
  held.subscription = held.tag = held.overdue = 0;
  held.redelivered = queue.settings->tracks_redelivered;
  // Every return to the queue counts towards the delivery limit, whoever caused it (D10).
  const bool limited = queue.settings->delivery_limit != kUnlimited;
  if (limited && counts) shortcut::count_delivery(broker, queue, held.delivery_count);
  // Before 4.3, no requeue that a consumer asks for is a failure (D20).
  if (counts && !(asked_for && broker.version().nack_counts_as_delivery)) {
    note_failed(broker, queue, held);
  }
  // With no delivery limit, only what a closed channel held goes to the front of a quorum queue
  // (K2a, K4).
  const bool to_front = limited || !asked_for;
  if (is_replicated(queue) && !limited) held.returned_to_front = to_front ? 1 : 0;
  const Entry entry = held;
  notify(broker, event::Requeued{queue, entry.copy, limited ? entry.delivery_count : 0U});
  if (!is_replicated(queue)) return make_ready(queue, position);  // It keeps its place (K3).

  // At the front, it is behind those returned before it.
  erase_entry(queue, position);
  const auto is_fresh = [limited](const Entry& other) {
    return other.status == Status::Ready &&
           !(limited ? other.redelivered : other.returned_to_front);
  };
  const Index to =
      std::min(to_front ? find_entry(queue, is_fresh, position) : kNone, queue.entries.size());
  if (to > 0) mark_written_through(queue, to - 1);
  queue.entries.insert(to, entry);
  make_ready(queue, to);
}

// Of a channel that has closed.
void requeue_all(Broker& broker, Queue& queue, Index count, bool counts, auto is_one) {
  for (Index position = 0; count > 0; --count) {
    position = find_entry(queue, is_one, position);
    requeue(broker, queue, position, counts, false);
  }
}

// The first entry that has used up its deliveries (D9), or kNone. Returned ones are at the front.
inline Index find_exhausted(const Queue& queue) {
  if (queue.settings->delivery_limit == kUnlimited) return kNone;
  const Index at = find_entry(queue, [&](const Entry& entry) {
    return entry.status == Status::Ready &&
           (!entry.redelivered || entry.delivery_count > queue.settings->delivery_limit);
  });
  return at != kNone && queue.entries[at].redelivered ? at : kNone;
}

inline void enforce_limits(Broker& broker, Queue& queue) {
  for (Index at = find_exhausted(queue); at != kNone; at = find_exhausted(queue)) {
    notify(broker, event::DeliveryLimitReached{queue});
    dead_letter(broker, queue, at, Removal::DeliveryLimit);
  }
  // Its node has gone down: the rest waits until every subscriber has been dealt with.
  if (queue.state->interrupted) return;
  // A message that is requeued after its TTL expires at once (D14).
  while (queue.settings->zero_ttl && queue.state->ready > 0)
    give_up_head(broker, queue, Removal::Expired);
  enforce_length(broker, queue);
  if (broker.any_node_up() && !queue.state->down) return;
  // What its consumers held may have expired when it starts again (R17).
  while (queue.state->ready > 0 && expire_at_once(broker, queue, Question::ExpiresAtStart)) {
  }
  send_held_anew(broker, queue);
}

}  // namespace ackcheck::ACKCHECK_HOST
