// The lists in a packed state, each of which has only so much room.
#pragma once

#include <ackcheck/broker/index.hpp>
#include <ackcheck/model/names.hpp>
#include <exception>

namespace ackcheck {

enum class Container : std::uint8_t {
  Publishes,
  Unsettled,
  Failed,
  Entries,
  Leaving,
  Dead,
  Deliveries,
  Stale,
  Settlements,
  Counter
};
ACKCHECK_NAMES(Container, "unconfirmed publishes", "unsettled messages", "messages to resend",
               "copies", "dead letters in flight", "dead connections", "deliveries",
               "deliveries from closed channels", "acks in flight", "counts")

// A step needed more room than the state has. The state is then meaningless.
struct ContainerFull : std::exception {
  ContainerFull(Container which, Index whose) : container(which), place(whose) {}

  Container container;
  Index place;
};

}  // namespace ackcheck
