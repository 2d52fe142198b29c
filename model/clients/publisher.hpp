// What producers and handlers have in common when they publish.
#pragma once

#include "events.hpp"

namespace ackcheck::ACKCHECK_HOST {

// A client connects when it has something to publish, and declares its exchange first.
inline void connect_and_publish(Clients& sys, Channel& channel, Index message, Index route,
                                bool again) {
  declare_exchange(sys, channel, sys.route(route).exchange);
  if (!channel.state->open) open_channel(sys, channel);
  publish(sys, channel, message, route);
  notify(sys, event::Published{channel, message, sys.route(route), again});
}

// None for a plain confirm.
inline std::optional<Outcome> outcome_of(const reply::Answer& answer) {
  if (answer.publish.status == PublishStatus::Accepted) return std::nullopt;
  return answer.publish.status == PublishStatus::Returned ? Outcome::Return : Outcome::Nack;
}

}  // namespace ackcheck::ACKCHECK_HOST
