// Other traffic makes a length limit bite. Each time that it does, it may go on doing so.
#pragma once

#include "dead_letters.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline bool can_fill(const Queue& queue) {
  if (!queue.settings->has_length_limit || !queue.exists()) return false;
  return !queue.state->full &&
         (queue.settings->overflow != Overflow::DropHead || queue.state->ready > 0);
}

inline void drop_head(Broker& broker, Queue& queue) {
  queue.state->full = broker.either(Question::BacklogLasts, queue.index);
  give_up_head(broker, queue, Removal::MaxLength);
}

inline void fill(Broker& broker, Queue& queue) {
  if (queue.settings->overflow == Overflow::DropHead) return drop_head(broker, queue);
  queue.state->full = 1;
}

}  // namespace ackcheck::ACKCHECK_HOST
