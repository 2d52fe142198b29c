// Other traffic makes a limit bite. Each time that it does, it may go on doing so.
#pragma once

#include "queue.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline bool can_fill(const Queue& queue) {
  if (!queue.plan->has_length_limit || !queue.plan->reached || !queue.exists()) return false;
  return !queue.state->full &&
         (queue.plan->overflow != Overflow::DropHead || queue.state->ready > 0);
}

inline void drop_head(System& sys, Queue& queue) {
  queue.state->full = sys.either(Question::BacklogLasts, queue.index);
  dead_letter(sys, queue, head_of(queue), Cause::DroppedHead);
}

inline void fill(System& sys, Queue& queue) {
  if (queue.plan->overflow == Overflow::DropHead) return drop_head(sys, queue);
  queue.state->full = 1;
}

// Without a consumer, messages expire with no backlog at all.
inline bool is_expiring(const Queue& queue) {
  return queue.plan->has_ttl && (!queue.plan->has_consumer || queue.state->overdue);
}

inline void expire_head(System& sys, Queue& queue) {
  queue.state->overdue =
      queue.plan->has_consumer && sys.either(Question::BacklogLasts, queue.index);
  dead_letter(sys, queue, head_of(queue), Cause::MessageExpired);
}

}  // namespace ackcheck::ACKCHECK_RULES
