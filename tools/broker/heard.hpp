#pragma once

#include <ackcheck/model/run.hpp>

namespace ackcheck::broker {

// One thing that a client hears from the broker. A multiple ack is one for each of its messages.
struct Heard {
  // Returned, Confirmed, Nacked, Committed, Delivered or ChannelClosed.
  EventKind kind = EventKind::Confirmed;
  MessageNumber message = 0;
  bool redelivered = false;
  Detail why = Detail::None;  // Of a close.

  friend bool operator==(const Heard&, const Heard&) = default;
};

}  // namespace ackcheck::broker
