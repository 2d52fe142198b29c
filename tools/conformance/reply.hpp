#pragma once

#include <ackcheck/model/run.hpp>

namespace ackcheck::conformance {

// One thing that a client hears from the broker. A multiple ack is one for each of its messages.
struct Reply {
  // Returned, Confirmed, Nacked, Committed, Delivered or ChannelClosed.
  EventKind kind = EventKind::Confirmed;
  MessageNumber message = 0;
  bool redelivered = false;
  Detail why = Detail::None;  // Of a close.

  friend bool operator==(const Reply&, const Reply&) = default;
};

}  // namespace ackcheck::conformance
