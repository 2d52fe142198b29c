// What the clients do, for the guarantees to observe, and for people to read.
#pragma once

#include "state.hpp"

namespace ackcheck::ACKCHECK_HOST {

// One delivery of an instance, on its channel or from an earlier one.
struct Handler {
  Instance& instance;
  bool stale = false;
  Index position = 0;

  [[nodiscard]] List<Delivery>& list() const {
    return stale ? instance.stale : instance.deliveries;
  }
  [[nodiscard]] Delivery& delivery() const { return list()[position]; }
  [[nodiscard]] Small message() const { return delivery().copy.message; }
  [[nodiscard]] bool in_code() const {
    if (kPacked || instance.plan->code == nullptr) return false;
    const Index next = delivery().next;
    return next == 0 || next >= HandlerCode::kFirstFrame;
  }
  [[nodiscard]] const Instruction& instruction() const {
    if (in_code()) return instance.plan->code->awaited(delivery().next);
    return instance.plan->program[delivery().next];
  }
};

namespace event {

// clang-format off
struct Published { const Channel& channel; Index message; const Route& route; bool again; };
struct ThresholdReached { Threshold threshold; Index place; };

// A producer
struct MessageBegun { Index message; const Route& route; bool has_wrong_key; };
struct CountedAsSent { Index message; const Route& route; std::optional<Outcome> ignored; };
struct ReturnIgnored { Index message; const Route& route; };
struct Reported { Index message; const Route& route; };
struct WillResend { Index message; const Route& route; };
struct TakenFromRecords { Index message; const Route& route; };
struct DiedWithProducer { Index message; const Route& route; };
struct LeftToEarlierStage { Index message; const Route& route; };

// A handler
struct Processed { const Handler& handler; };
struct Skipped { const Handler& handler; };
struct Poisoned { Index message; };
struct AckSent { const Handler& handler; };
struct ReturnTaken { Index message; const Route& route; };
struct FailureIgnored { Index message; const Route& route; Outcome outcome; };
struct OnwardPublishFailed { const Handler& handler; const Route& route; };
struct OnwardPublishLostInCrash { const Handler& handler; const Route& route; };
struct DeliveryEnded { const Instance& instance; Copy copy; };
// clang-format on

}  // namespace event

// What the clients need of their host, beside the broker.
inline void make_room_for_messages(Clients& sys, std::size_t count);
// Whether the two ends' records would differ over this message.
inline bool is_missing(Clients& sys, Index message);

namespace shortcut {
// Whether a search cuts off a run in which one more like this is among the stale deliveries.
inline bool has_too_many(Clients& sys, const List<Delivery>& stale, const Delivery& delivery);
}  // namespace shortcut

using Party = RawEvent::Party;

inline Party at_place(Index place) { return {Party::Kind::Place, place}; }
inline Party at_exchange(Index exchange) { return {Party::Kind::Exchange, exchange}; }
inline Party at_node(Index node) { return {Party::Kind::Node, node}; }
inline Party at(const Queue& queue) { return at_place(plan_of(queue).place); }
inline Party at(const Producer& producer) { return at_place(producer.index); }
inline Party at(const Instance& instance) { return {Party::Kind::Instance, instance.index}; }
inline Party at(const Subscription& subscription) {
  return {Party::Kind::Instance, subscription.index};
}
inline Party at(const Channel& channel) {
  if (channel.subscriptions.empty()) return {Party::Kind::Publisher, channel.index};
  return {Party::Kind::Instance, channel.subscriptions.front()};
}

inline bool is_recorded(const Clients& sys) { return !kPacked && sys.events != nullptr; }

// A macro, so that the event is not even built unless someone listens. In the search it compiles to
// nothing.
#define ACKCHECK_RECORD(sys, event_kind, ...)                                \
  do {                                                                       \
    if (is_recorded(sys)) [[unlikely]] {                                     \
      (sys).events->push_back({.kind = EventKind::event_kind, __VA_ARGS__}); \
    }                                                                        \
  } while (false)

}  // namespace ackcheck::ACKCHECK_HOST
