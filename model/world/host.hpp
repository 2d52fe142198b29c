// The host of a design's broker (broker/host.hpp): routes are compiled tables, replies go to the
// modelled clients, and events to the guarantees. sim/reductions has its shortcuts.
#pragma once

#include "../clients/consumer.hpp"
#include "../clients/producer.hpp"
#include "recorder.hpp"
#include "system.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline Instance& owner_of(System& sys, const Channel& channel) {
  return sys
      .instances[channel.index < sys.publisher_count ? sys.plan.publishers[channel.index].instance
                                                     : channel.index - sys.publisher_count];
}

inline void pass_on(System& sys, const Channel& /*channel*/, const reply::Deliver& frame) {
  take_delivery(sys.instances[frame.subscription.index], frame);
}

inline void pass_on(System& sys, const Channel& channel, const reply::Answer& answer) {
  if (channel.index >= sys.producer_count) return take_answer(sys, owner_of(sys, channel), answer);
  take_reply(sys, sys.producers[channel.index], answer);
}

inline void pass_on(System& sys, const Channel& channel, const reply::CommitOk& ok) {
  take_reply(sys, sys.producers[channel.index], ok);
}

inline void pass_on(System& sys, const Channel& channel, const reply::Close& close) {
  if (channel.index < sys.producer_count)
    return take_reply(sys, sys.producers[channel.index], close);
  if (channel.index < sys.publisher_count)
    return lose_publishing_channel(sys, owner_of(sys, channel), close.why);
  lose_consuming_channel(sys, owner_of(sys, channel));
}

template <class Reply>
inline void send(Broker& broker, Channel& channel, const Reply& reply) {
  pass_on(system_of(broker), channel, reply);
}

template <class Event>
inline void notify(Broker& broker, const Event& event) {
  System& sys = system_of(broker);
  if constexpr (!kPacked && requires { record(sys, event); }) {
    if (is_recorded(sys)) [[unlikely]]
      record(sys, event);
  }
  if constexpr (requires { observe(sys, event); }) observe(sys, event);
}

inline const ConsumerSettings& consumer_settings(const Broker& broker, Index consumer) {
  return system_of(broker).plan.consumers[consumer];
}

// An auto-ack delivery cannot be settled, so its tag needs no number of its own.
inline Small next_tag(Broker& broker, Channel& channel, const Subscription& subscription) {
  if (!subscription.settings->auto_ack) {
    count_up(channel.state->last_tag, system_of(broker).instances[subscription.index].plan->place);
  }
  return channel.state->last_tag;
}

inline const Routing& routing_of(const Broker& broker, const PendingPublish& publish) {
  return system_of(broker).route(publish.route);
}

inline const Routing& dead_letter_routing(Broker& broker, const Queue& /*queue*/, Copy copy,
                                          Removal reason) {
  const System& sys = system_of(broker);
  const Index route =
      reason == Removal::Rejected ? sys.kind_of(copy).rejected : sys.kind_of(copy).died;
  if (route != kNone) return sys.route(route);
  static const Route nowhere;  // For a copy that no run has die in this way.
  return nowhere;
}

inline bool is_persistent(const Broker& broker, const Queue& /*queue*/, Copy copy) {
  return system_of(broker).kind_of(copy).persistent;
}

// A design's producers give none.
inline Index priority_of(const Broker& /*broker*/, Copy /*copy*/) { return 0; }

// With no consumer, time simply passes. With one it takes a backlog: one that lasts, or any where
// faults are not counted.
inline bool has_head_expired(Broker& broker, Queue& queue, Question moment) {
  const Plan& plan = system_of(broker).plan;
  const bool has_time = plan_of(queue).has_consumer
                            ? queue.state->lagging || (plan.faults.contains(Fault::Backlog) &&
                                                       plan.max_faults == kUnlimited)
                            : moment != Question::ExpiresAtStart;
  return has_time && broker.either(moment, queue.index);
}

inline bool shortcut::stores_nothing(const Broker& /*broker*/, const Queue& queue,
                                     const Routing& routing) {
  return plan_of(queue).bystander || route_of(routing).hands_over;
}

inline bool shortcut::is_never_used(const Broker& /*broker*/, const Queue& queue) {
  return !plan_of(queue).reached && queue.subscriptions.empty();
}

inline void shortcut::count_delivery(const Broker& /*broker*/, const Queue& queue, Small& count) {
  count_up(count, plan_of(queue).place);
}

inline void make_room_for_messages(Clients& sys, std::size_t count) {
  for_each_message_table(system_of(sys),
                         [&](auto& table, Index columns) { table.extend_to(count * columns); });
}

inline bool is_missing(Clients& sys, Index message) {
  return is_neither_met_nor_waiting(system_of(sys), message);
}

}  // namespace ackcheck::ACKCHECK_HOST
