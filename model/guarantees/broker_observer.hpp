// What the broker's events mean for the ledger.
#pragma once

#include "ledger.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline const Route& route_of(const Routing& routing) { return static_cast<const Route&>(routing); }

constexpr Cause cause_of(Removal why) {
  // clang-format off
  switch (why) {
    case Removal::AutoAcked:            return Cause::AutoAck;
    case Removal::Rejected:             return Cause::Rejected;
    case Removal::Expired:              return Cause::MessageExpired;
    case Removal::MaxLength:            return Cause::DroppedHead;
    case Removal::DeliveryLimit:        return Cause::DeliveryLimit;
    case Removal::TransientMessage:     return Cause::TransientMessage;
    case Removal::TransientQueue:       return Cause::TransientQueue;
    case Removal::NotWritten:           return Cause::NotWritten;
    case Removal::NotSynced:            return Cause::NotSynced;
    case Removal::DiskLost:             return Cause::DiskLost;
    case Removal::UnsynchronisedMirror: return Cause::UnsynchronisedMirror;
    case Removal::AutoDeleted:          return Cause::AutoDeleted;
    case Removal::ExclusiveDeleted:     return Cause::ExclusiveDeleted;
    case Removal::QueueExpired:         return Cause::QueueExpired;
    case Removal::None: case Removal::Acked: case Removal::Forwarded: break;
  }
  // clang-format on
  return Cause::None;
}

inline Cause cause_of_no_route(const Routing& routing) {
  return routing.cycles ? Cause::DeadLetterCycle : Cause::DeadLetterUnroutable;
}

inline DropReason drop_reason_of(Removal why) {
  if (why == Removal::Expired) return DropReason::MessageTtl;
  if (why == Removal::MaxLength) return DropReason::MaxLength;
  return why == Removal::DeliveryLimit ? DropReason::DeliveryLimit : DropReason::Rejection;
}

inline void waive_if_intended(Observed& sys, const Queue& queue, Copy copy, DropReason reason) {
  if (!plan_of(queue).may_drop.contains(reason)) return;
  waive(sys, copy.message, sys.kind_of(copy).expected);
  sys.coverage.endings.insert(Ending::Waived);
  ACKCHECK_RECORD(sys, Waived, .actor = at(queue), .message = copy.message);
}

// In a stage of a pipeline, what is expected of a publish is now up to the stages after it.
inline void hand_over(Observed& sys, Index message, const Route& route) {
  if (!route.hands_over) return;
  for (const Route::Target& target : route.targets) {
    waive(sys, message, sys.plan.copy_kinds[target.copy_kind].expected);
  }
}

// Publishes

inline void observe(Observed& sys, const event::PublishArrived& it) {
  if (!it.routing.opaque) return;
  waive(sys, it.message, route_of(it.routing).expected);
  ACKCHECK_RECORD(sys, Waived, .actor = at_exchange(it.routing.exchange), .message = it.message);
}

inline void observe(Observed& sys, const event::Unroutable& it) {
  const Route& route = route_of(it.routing);
  if (route.mandatory && route.confirmed) return;
  blame_publish(sys, it.message, route.expected, Cause::Unroutable, route.place);
}

// One queue is enough for `mandatory`, so nobody hears of an owed one that is missed (P7).
inline void observe(Observed& sys, const event::PublishRouted& it) {
  const Route& route = route_of(it.routing);
  if (route.expected.tracked.empty() || (it.is_refused && route.confirmed)) return;
  const bool is_plain =
      route.hops.empty() && route.targets.size() == 1 &&
      sys.plan.copy_kinds[route.targets[0].copy_kind].expected.tracked == route.expected.tracked;
  if (is_plain) return;
  std::vector<char>& is_met = sys.is_met;
  is_met.resize(sys.plan.expectations.size());
  for (const Index index : route.expected.tracked) is_met[index] = 0;
  for_each_target(sys, route, [&](const Queue& /*queue*/, Index kind) {
    for (const Index index : sys.plan.copy_kinds[kind].expected.tracked) is_met[index] = 1;
  });
  for (const Index index : route.expected.tracked) {
    if (is_met[index] != 0) continue;
    blame_publish(expectation_of(sys, it.message, index), Cause::PartialRoute,
                  sys.plan.expectations[index].place);
  }
}

// A return holds the message until its client has it.
inline void observe(Observed& sys, const event::PublishTaken& it) {
  const Route& route = route_of(it.routing);
  if (!route.confirmed) hand_over(sys, it.message, route);
  if (!it.is_being_returned) release(sys, it.message, route);
}

inline void observe(Observed& sys, const event::Answered& it) {
  if (it.publish.status != PublishStatus::Accepted) return;
  hand_over(sys, it.publish.message, sys.route(it.publish.route));
}

inline void observe(Observed& sys, const event::AnswerForgone& it) {
  if (it.publish.status != PublishStatus::Returned) return;
  release(sys, it.publish.message, sys.route(it.publish.route));
}

inline void observe(Observed& sys, const event::PublishLost& it) {
  const PendingPublish& publish = it.channel.publishes[it.position];
  const Route& route = sys.route(publish.route);
  if (publish.status == PublishStatus::Returned) release(sys, publish.message, route);
  if (publish.status != PublishStatus::InFlight) return;
  // A channel that closes discards all that follows the publish at fault (P4).
  const Cause cause =
      it.why == CloseReason::NoSuchExchange ? Cause::MissingExchange : Cause::LostInFlight;
  if (!route.confirmed) blame_publish(sys, publish.message, route.expected, cause, route.place);
  release(sys, publish.message, route.expected, cause, route.place);
}

// Copies in queues

inline void observe(Observed& sys, const event::Stored& it) {
  if (plan_of(it.queue).parks()) sys.coverage.endings.insert(Ending::Parked);
  hold(sys, it.copy);
  count_unread(sys, it.copy, +1);
}

inline void observe(Observed& sys, const event::RefusalUnheard& it) {
  blame_publish(sys, it.copy.message, sys.kind_of(it.copy).expected,
                it.commit_succeeds ? Cause::CommitDropped : Cause::RefusedUnnoticed,
                plan_of(it.queue).place);
  if (it.why == Refusal::Full) waive_if_intended(sys, it.queue, it.copy, DropReason::MaxLength);
}

// One that is acked or dead-lettered has an event of its own for its end.
inline void observe(Observed& sys, const event::Removed& it) {
  count_unread(sys, it.copy, -1);
  if (it.why == Removal::QueueExpired)
    waive_if_intended(sys, it.queue, it.copy, DropReason::Expires);
  if (is_loss(it.why)) destroy(sys, it.copy, cause_of(it.why), plan_of(it.queue).place);
}

inline void observe(Observed& sys, const event::CameBack& it) {
  hold(sys, it.copy);
  count_unread(sys, it.copy, +1);
}

inline void observe(Observed& sys, const event::LengthLimitReached& it) {
  sys.coverage.reached[plan_of(it.queue).place].insert(Threshold::MaxLength);
}

inline void observe(Observed& sys, const event::DeliveryLimitReached& it) {
  sys.coverage.reached[plan_of(it.queue).place].insert(Threshold::DeliveryLimit);
}

// Deliveries

inline void observe(Observed& sys, const event::Delivered& it) { hold(sys, it.copy); }

inline void observe(Observed& sys, const event::AutoAcked& it) {
  destroy(sys, it.copy, Cause::AutoAck, sys.plan.consumers[it.consumer].place);
}

// An ack is to blame if it settles another delivery than its handler's own.
inline void observe(Observed& sys, const event::Acked& it) {
  const Index place = sys.instances[it.subscription.index].plan->place;
  if (it.settlement.stale || !it.is_named) {
    blame(sys, it.copy.message, sys.kind_of(it.copy).expected,
          it.settlement.stale ? Cause::StaleAck : Cause::MultipleAck, place);
  }
  release(sys, it.copy, Cause::AckedUnprocessed, place);
}

// Dead letters

inline void observe(Observed& sys, const event::DeadLetterOfRefusal& it) { hold(sys, it.copy); }

inline void observe(Observed& sys, const event::DeadLetterReplayed& it) {
  hold(sys, it.letter.copy);
}

// The blame stands unless a target takes it.
inline void observe(Observed& sys, const event::DeadLetterArriving& it) {
  const Copy copy = it.letter.copy;
  if (it.routing != nullptr && it.routing->opaque)
    waive(sys, copy.message, route_of(*it.routing).expected);
  blame(sys, copy.message, sys.kind_of(copy).expected,
        it.routing == nullptr ? cause_of(it.letter.reason) : cause_of_no_route(*it.routing),
        plan_of(it.queue).place);
}

// A delivery that only the target would have stood for is not this copy's to lose.
inline void observe(Observed& sys, const event::DeadLetterRefused& it) {
  for (const Index index : sys.kind_of(it.refused).expected.tracked) {
    ExpectedDelivery& expectation = expectation_of(sys, it.copy.message, index);
    if (expectation.open &&
        std::ranges::binary_search(sys.kind_of(it.copy).expected.tracked, index)) {
      set_blame(expectation, Cause::DeadLetterRefused, plan_of(it.queue).place);
    }
  }
  if (it.why == Refusal::Full) waive_if_intended(sys, it.target, it.refused, DropReason::MaxLength);
}

inline void observe(Observed& sys, const event::DeadLetterEnded& it) {
  if (!it.is_taken)
    waive_if_intended(sys, it.queue, it.letter.copy, drop_reason_of(it.letter.reason));
  release(sys, it.letter.copy, cause_of(it.letter.reason), plan_of(it.queue).place);
}

inline void observe(Observed& sys, const event::DeadLetterLost& it) {
  destroy(sys, it.copy, Cause::DeadLetterRefused, plan_of(it.queue).place);
}

inline void observe(Observed& sys, const event::HeldDeadLetterArriving& it) {
  if (it.routing.opaque) waive(sys, it.copy.message, route_of(it.routing).expected);
}

inline void observe(Observed& sys, const event::HeldDeadLetterEnded& it) {
  release(sys, it.copy, Cause::DeadLetterUnroutable, plan_of(it.queue).place);
}

}  // namespace ackcheck::ACKCHECK_HOST
