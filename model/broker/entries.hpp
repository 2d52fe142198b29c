// A queue's list of copies, and the counts that go with it.
#pragma once

#include "host.hpp"

namespace ackcheck::ACKCHECK_HOST {

// Removals reach the disk within seconds, so a crash undoes only the latest of them (R7).
inline constexpr Index kMostRemoved = 16;

inline bool is_replicated(const Queue& queue) { return queue.settings->type != QueueType::Classic; }
inline bool is_mirrored(const Queue& queue) { return queue.settings->replicas > 1; }

// Whether the copy goes to a disk or to a mirror.
inline bool is_kept_safe(const Broker& broker, const Queue& queue, Copy copy) {
  return is_persistent(broker, queue, copy) || is_mirrored(queue);
}

// The redelivered flag, as a consumer gets it. A classic queue can stop setting it (R20), and a
// quorum queue also sets it on the dead letter of a delivery that failed (D20).
inline bool is_flagged(const Queue& queue, const Entry& entry) {
  if (queue.state->stops_flagging && (is_mirrored(queue) || !entry.keeps_flag)) return false;
  return entry.redelivered || (entry.failed && queue.settings->type == QueueType::Quorum);
}

// Whether the queue can deliver, confirm and take acks. A replicated one needs a majority (C3).
inline bool is_available(const Broker& broker, const Queue& queue) {
  if (broker.cluster->down == 0) return true;
  if (!is_replicated(queue)) return broker.any_node_up() && !queue.state->down;
  return broker.settings.nodes - count_nodes(broker.cluster->down) >= broker.majority();
}

// The position of the first entry from `from` on that qualifies, or kNone.
Index find_entry(const Queue& queue, auto qualifies, Index from = 0) {
  for (Index position = from; position < queue.entries.size(); ++position) {
    if (qualifies(queue.entries[position])) return position;
  }
  return kNone;
}

// The position of the ready entry that is delivered, expires or is dropped next. There must be one.
inline Index head_of(const Broker& broker, Queue& queue) {
  Index head = kPacked ? 0 : queue.not_ready_before;
  while (queue.entries[head].status != Status::Ready) ++head;
  queue.not_ready_before = head;
  // It is the oldest of the highest priority, and all from the maximum up count alike (K16).
  if (const std::optional<std::int64_t> most = queue.settings->arguments.max_priority) {
    const auto rank = [&](Index at) {
      return std::min<std::int64_t>(priority_of(broker, queue.entries[at].copy), *most);
    };
    for (Index at = head + 1; at < queue.entries.size() && rank(head) < *most; ++at) {
      if (queue.entries[at].status == Status::Ready && rank(at) > rank(head)) head = at;
    }
  }
  return head;
}

// Looks from both ends of the delivered entries, since handlers are busy near one or the other.
inline Index find_delivery(const Queue& queue, const Subscription& subscription, Index tag) {
  const auto is_it = [&](Index position) {
    const Entry& entry = queue.entries[position];
    return entry.status == Status::Unacked && entry.tag == tag &&
           entry.subscription == subscription.index;
  };
  const Index back = kPacked ? 0 : queue.not_ready_before;
  for (Index front = 0; front < queue.entries.size(); ++front) {
    if (is_it(front)) return front;
    if (front < back && is_it(back - 1 - front)) return back - 1 - front;
  }
  return kNone;
}

// Calls visit(position) for each entry that the subscription holds.
void for_each_unacked(const Queue& queue, const Subscription& subscription, auto visit) {
  for (Index at = 0, left = subscription.state->unacked; left > 0; ++at) {
    const Entry& entry = queue.entries[at];
    if (entry.status != Status::Unacked || entry.subscription != subscription.index) continue;
    --left;
    visit(at);
  }
}

inline void erase_entry(Queue& queue, Index position) {
  queue.entries.erase(position);
  if (position < queue.not_ready_before) --queue.not_ready_before;
}

inline void make_ready(Queue& queue, Index position) {
  queue.entries[position].status = Status::Ready;
  ++queue.state->ready;
  queue.not_ready_before = std::min(queue.not_ready_before, position);
}

// Takes an entry that no subscriber holds out of the count of its status.
inline void uncount(Queue& queue, const Entry& entry) {
  if (entry.status == Status::Ready) --queue.state->ready;
  if (entry.is_held()) --queue.state->held;
  if (entry.status == Status::Removed) --queue.state->removed;
}

// A quorum queue that is over its limit stays so until it is down to 80% of it (L4).
inline void note_shorter(Queue& queue) {
  if (!queue.state->over_limit) return;
  const std::uint64_t length = queue.state->ready + queue.state->held;
  queue.state->over_limit = length * 5 > std::uint64_t{queue.settings->max_length} * 4;
}

// A queue writes in order, so all that is older than a written entry is written too.
inline void mark_written_through(Queue& queue, Index position) {
  for (Index at = position + 1; at-- > 0;) {
    if (queue.entries[at].written) return;
    queue.entries[at].written = 1;
    queue.entries[at].in_commit = 0;
  }
}

// The queue has confirmed its newest such copy. If that has left, nothing is learnt. A transient
// one is confirmed without a write (P17).
inline void mark_confirmed(const Broker& broker, Queue& queue, Copy copy) {
  if (!is_kept_safe(broker, queue, copy)) return;
  for (Index at = queue.entries.size(); at-- > 0;) {
    const Entry& entry = queue.entries[at];
    if (entry.written) return;
    if (entry.copy == copy) return mark_written_through(queue, at);
  }
}

inline void write_an_older_removal(Broker& broker, Queue& queue, Index newest) {
  const Copy latest = queue.entries[newest].copy;
  Index first = kNone;
  Index first_twin = kNone;
  Index alike = 1;
  for (Index at = 0, left = queue.state->removed; left > 0; ++at) {
    const Entry& entry = queue.entries[at];
    if (entry.status != Status::Removed) continue;
    --left;
    if (at == newest) continue;
    first = std::min(first, at);
    if (entry.copy != latest) continue;
    first_twin = std::min(first_twin, at);
    ++alike;
  }
  const bool writes_twin =
      alike > 1 && broker.chooser->decided(Question::RemovalWritten, queue.index,
                                           shortcut::is_too_many(broker, alike));
  if (!writes_twin && queue.state->removed <= kMostRemoved) return;
  --queue.state->removed;
  erase_entry(queue, writes_twin ? first_twin : first);
}

// A dead letter that the queue has sent, and that its log may make it send again (R19).
inline bool is_logged_dead_letter(const Queue& queue, const Entry& entry) {
  return entry.status == Status::Removed && entry.reason != Removal::None &&
         !queue.settings->holds_dead_letters;
}

// Takes an entry out for good.
inline Entry take_out(Broker& broker, Queue& queue, Index position, Removal why) {
  const Entry entry = queue.entries[position];
  uncount(queue, entry);
  erase_entry(queue, position);
  if (entry.status == Status::Removed) return entry;
  note_shorter(queue);
  notify(broker, event::Removed{queue, entry.copy, why});
  return entry;
}

// Likewise, but the removal is not written yet, so that a crash may undo it (R7, R8).
inline Entry remove(Broker& broker, Queue& queue, Index position, Removal why) {
  const Entry entry = take_out(broker, queue, position, why);
  if (!queue.settings->remembers_removed || !is_kept_safe(broker, queue, entry.copy)) return entry;
  Removal reason = entry.is_held() ? entry.reason : Removal::None;
  if (is_replicated(queue) && queue.settings->has_dead_letter_exchange && is_death(why)) {
    reason = why;
    // The log has its dead letters in the order in which they left.
    for (Index at = 0, left = queue.state->removed; left > 0; ++at) {
      if (queue.entries[at].status == Status::Removed) --left;
      if (is_logged_dead_letter(queue, queue.entries[at])) position = std::max(position, at + 1);
    }
  }
  queue.entries.insert(position, Entry{.copy = entry.copy,
                                       .reason = reason,
                                       .status = Status::Removed,
                                       .written = entry.written,
                                       .failed = entry.failed});
  if (position <= queue.not_ready_before) ++queue.not_ready_before;
  ++queue.state->removed;
  if (queue.state->removed > 1) write_an_older_removal(broker, queue, position);
  return entry;
}

}  // namespace ackcheck::ACKCHECK_HOST
