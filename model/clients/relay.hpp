// A handler publishes its message onward, over a second channel, and may wait for the confirm.
#pragma once

#include "handler.hpp"
#include "publisher.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline Index route_of(const Clients& sys, const Handler& handler) {
  return sys.kind_of(handler.delivery().copy).published[handler.instruction().publish];
}

inline bool waits_for(const Clients& sys, const Handler& handler, Index message, Index route) {
  return handler.delivery().waiting != 0 && handler.message() == message &&
         route_of(sys, handler) == route;
}

inline void publish_onward(Clients& sys, const Handler& handler) {
  Instance& instance = handler.instance;
  const Index route = route_of(sys, handler);
  connect_and_publish(sys, sys.channels[instance.publisher], handler.message(), route, false);
  handler.delivery().published = handler.in_code();
  if (!sys.route(route).confirmed) return go_on(sys, handler);
  Small rank = 1;
  for (Index at = 0; at < count_running(instance); ++at) {
    if (waits_for(sys, handler_at(instance, at), handler.message(), route)) ++rank;
  }
  handler.delivery().waiting = rank;
}

inline void fail_publish(Clients& sys, const Handler& handler) {
  handler.delivery().published = 0;
  notify(sys, event::OnwardPublishFailed{handler, sys.route(route_of(sys, handler))});
  fail_step(sys, handler);
}

// While no node is up, a publish that would wait for its confirm may fail at once.
inline bool can_fail_to_publish(const Clients& sys, const Handler& handler) {
  if (sys.any_node_up() || !handler.instruction().is(StepKind::Publish)) return false;
  const Route& route = sys.route(route_of(sys, handler));
  return route.confirmed && !route.ignores.contains(Outcome::Disconnect);
}

inline void fail_to_publish(Clients& sys, Instance& instance) {
  const auto can_fail = [&](Index at) { return can_fail_to_publish(sys, {instance, true, at}); };
  const Handler handler = {
      instance, true,
      sys.choose_where(Question::WhichHandler, 0, running(instance, instance.stale), can_fail)};
  ACKCHECK_RECORD(sys, NotConnected, .actor = at(instance),
                  .other = at_exchange(sys.route(route_of(sys, handler)).exchange),
                  .message = handler.message());
  fail_publish(sys, handler);
}

// Ends the wait of the handler whose publish this is, after so many that are alike, and returns it.
inline Handler stop_waiting_for(Clients& sys, Instance& instance, const PendingPublish& publish,
                                Index ahead = 0) {
  Index own = kNone;
  for (Index at = 0; at < count_running(instance); ++at) {
    const Handler handler = handler_at(instance, at);
    Small& rank = handler.delivery().waiting;
    if (rank <= ahead || !waits_for(sys, handler, publish.message, publish.route)) continue;
    if (--rank > ahead) continue;
    rank = 0;
    own = at;
  }
  return handler_at(instance, own);
}

inline void resume(Clients& sys, const Handler& handler, std::optional<Outcome> outcome) {
  const Route& route = sys.route(route_of(sys, handler));
  if (outcome && !route.ignores.contains(*outcome)) return fail_publish(sys, handler);
  if (outcome) notify(sys, event::FailureIgnored{handler.message(), route, *outcome});
  go_on(sys, handler);
}

inline void take_answer(Clients& sys, Instance& instance, const reply::Answer& answer) {
  const PendingPublish& publish = answer.publish;
  const PendingPublish* first = sys.channels[instance.publisher].publishes.begin();
  const Index ahead =
      std::count_if(first, first + answer.position, [&](const PendingPublish& earlier) {
        return earlier.message == publish.message && earlier.route == publish.route;
      });
  const std::optional<Outcome> outcome = outcome_of(answer);
  if (outcome == Outcome::Return)
    notify(sys, event::ReturnTaken{publish.message, sys.route(publish.route)});
  resume(sys, stop_waiting_for(sys, instance, publish, ahead), outcome);
}

inline void lose_publishing_channel(Clients& sys, Instance& instance, CloseReason why) {
  for (const PendingPublish& publish : sys.channels[instance.publisher].publishes) {
    if (!publish.awaited) continue;
    const Handler handler = stop_waiting_for(sys, instance, publish);
    if (why != CloseReason::ClientCrash) {
      resume(sys, handler, Outcome::Disconnect);
    } else if (publish.status == PublishStatus::InFlight) {
      notify(sys, event::OnwardPublishLostInCrash{handler, sys.route(publish.route)});
    }
  }
}

}  // namespace ackcheck::ACKCHECK_HOST
