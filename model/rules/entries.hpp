// A queue's list of copies, and the counts that go with it.
#pragma once

#include "ledger.hpp"
#include "repeats.hpp"

namespace ackcheck::ACKCHECK_RULES {

// R7: removals reach the disk within seconds, so a crash undoes only the latest of them.
inline constexpr Index kMostRemoved = 16;

inline bool is_replicated(const Queue& queue) { return queue.plan->type != QueueType::Classic; }
inline bool is_mirrored(const Queue& queue) { return queue.plan->replicas > 1; }

// The redelivered flag, as a consumer gets it (D20, R20).
inline bool is_flagged(const Queue& queue, const Entry& entry) {
  if (queue.state->stops_flagging && (entry.count == 0 || is_mirrored(queue))) return false;
  return entry.redelivered || (entry.failed && queue.plan->type == QueueType::Quorum);
}

// Whether the queue can deliver, confirm and take acks.
inline bool is_available(const System& sys, const Queue& queue) {
  if (sys.cluster->down == 0) return true;
  if (!is_replicated(queue)) return sys.any_node_up() && !queue.state->down;
  return sys.plan.nodes - count_nodes(sys.cluster->down) >= sys.majority();  // C3
}

// The position of the first entry from `from` on that qualifies, or kNone.
Index find_entry(const Queue& queue, auto qualifies, Index from = 0) {
  for (Index position = from; position < queue.entries.size(); ++position) {
    if (qualifies(queue.entries[position])) return position;
  }
  return kNone;
}

// The position of the first ready entry. There must be one.
inline Index head_of(Queue& queue) {
  Index position = kPacked ? 0 : queue.not_ready_before;
  while (queue.entries[position].status != Status::Ready) ++position;
  return queue.not_ready_before = position;
}

// Looks from both ends of the delivered entries, since handlers are busy near one or the other.
inline Index find_delivery(const Queue& queue, const Instance& instance, Index tag) {
  const auto is_it = [&](Index position) {
    const Entry& entry = queue.entries[position];
    return entry.status == Status::Unacked && entry.tag == tag && entry.holder == instance.index;
  };
  const Index back = kPacked ? 0 : queue.not_ready_before;
  for (Index front = 0; front < queue.entries.size(); ++front) {
    if (is_it(front)) return front;
    if (front < back && is_it(back - 1 - front)) return back - 1 - front;
  }
  return kNone;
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
  if (entry.status == Status::DeadLetter) --queue.state->dead_letters;
  if (entry.status == Status::Removed) --queue.state->removed;
}

// L4: a quorum queue that is over its limit stays so until it is down to 80% of it.
inline void note_shorter(Queue& queue) {
  if (!queue.state->over_limit) return;
  const std::uint64_t length = queue.state->ready + queue.state->dead_letters;
  queue.state->over_limit = length * 5 > std::uint64_t{queue.plan->max_length} * 4;
}

// A queue writes in order, so all that is older than a written entry is written too.
inline void mark_written_through(Queue& queue, Index position) {
  for (Index at = position + 1; at-- > 0;) {
    if (queue.entries[at].written) return;
    queue.entries[at].written = 1;
    queue.entries[at].in_commit = 0;
  }
}

inline void write_an_older_removal(System& sys, Queue& queue, Index newest) {
  const Entry& latest = queue.entries[newest];
  Index first = kNone;
  Index first_twin = kNone;
  Index alike = 1;
  for (Index at = 0, left = queue.state->removed; left > 0; ++at) {
    const Entry& entry = queue.entries[at];
    if (entry.status != Status::Removed) continue;
    --left;
    if (at == newest) continue;
    first = std::min(first, at);
    if (entry.message != latest.message || entry.copy_kind != latest.copy_kind) continue;
    first_twin = std::min(first_twin, at);
    ++alike;
  }
  const bool writes_twin = alike > 1 && sys.chooser->decided(Question::RemovalWritten, queue.index,
                                                             is_too_many(sys, alike));
  if (!writes_twin && queue.state->removed <= kMostRemoved) return;
  --queue.state->removed;
  erase_entry(queue, writes_twin ? first_twin : first);
}

// R19: a dead letter that the queue has sent, and that its log may make it send again.
inline bool is_logged_dead_letter(const Queue& queue, const Entry& entry) {
  return entry.status == Status::Removed && entry.tag != 0 && !queue.plan->holds_dead_letters;
}

// Takes an entry out for good. The caller releases its expectations.
inline Entry take_out(System& sys, Queue& queue, Index position, Cause cause) {
  const Entry entry = queue.entries[position];
  uncount(queue, entry);
  erase_entry(queue, position);
  if (entry.status == Status::Removed) return entry;
  note_shorter(queue);
  count_unread(sys, entry.message, sys.copy_kind(entry.copy_kind), -1);
  ACKCHECK_TELL(sys, Removed, .actor = at(queue), .message = entry.message, .cause = cause);
  return entry;
}

// Likewise, but the removal is not written yet, so that a crash may undo it (R7, R8).
inline Entry remove(System& sys, Queue& queue, Index position, Cause cause) {
  const Entry entry = take_out(sys, queue, position, cause);
  if (!queue.plan->remembers_removed) return entry;
  if (!sys.copy_kind(entry.copy_kind).persistent && !is_mirrored(queue)) return entry;
  Small dead_of = entry.status == Status::DeadLetter ? entry.tag : Small{0};
  if (is_replicated(queue) && queue.plan->has_dead_letter_exchange && cause != Cause::None &&
      cause != Cause::AutoAck) {
    dead_of = static_cast<Small>(cause);
    // The log has its dead letters in the order in which they left.
    for (Index at = 0, left = queue.state->removed; left > 0; ++at) {
      if (queue.entries[at].status == Status::Removed) --left;
      if (is_logged_dead_letter(queue, queue.entries[at])) position = std::max(position, at + 1);
    }
  }
  queue.entries.insert(position, Entry{.message = entry.message,
                                       .copy_kind = entry.copy_kind,
                                       .tag = dead_of,
                                       .status = Status::Removed,
                                       .written = entry.written,
                                       .failed = entry.failed});
  if (position <= queue.not_ready_before) ++queue.not_ready_before;
  ++queue.state->removed;
  if (queue.state->removed > 1) write_an_older_removal(sys, queue, position);
  return entry;
}

inline void lose_entry(System& sys, Queue& queue, Index position, Cause cause) {
  const Entry entry = take_out(sys, queue, position, cause);
  if (entry.status == Status::Removed) return;
  destroy(sys, entry.message, sys.copy_kind(entry.copy_kind).expected, cause, queue.plan->place);
}

}  // namespace ackcheck::ACKCHECK_RULES
