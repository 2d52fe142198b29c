// A publishing connection, as the broker sees it: frames come in, and answers fall due.
#pragma once

#include "transit.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline void publish(System& sys, Publisher& publisher, Index message, Index route_index,
                    bool again) {
  const Route& route = sys.route(route_index);
  declare_exchange(sys, route.exchange, at(publisher));
  if (publisher.publications.empty()) publisher.state->not_on = sys.cluster->down;
  publisher.publications.push_back(
      {.message = small(message), .route = small(route_index), .awaited = route.confirmed});
  ++publisher.state->in_flight;
  keep(sys, message, route.expected, true);
  ACKCHECK_TELL(sys, Published, .actor = at(publisher), .other = at_exchange(route.exchange),
                .message = message, .label = route.label, .persistent = route.persistent,
                .mandatory = route.mandatory, .again = again, .awaited = route.confirmed);
}

inline void erase_publication(Publisher& publisher, Index position) {
  publisher.publications.erase(position);
  if (publisher.publications.empty()) *publisher.state = {};
}

// P7: the expectations that no queue on the route stands for.
inline void blame_missed_queues(System& sys, Index message, const Route& route) {
  if (route.expected.tracked.empty()) return;
  std::vector<char>& is_met = sys.met_expectations;
  is_met.resize(sys.plan.expectations.size());
  for (const Index expectation : route.expected.tracked) is_met[expectation] = 0;
  for_each_target(sys, route, [&](const Queue& /*queue*/, Index copy_kind) {
    for (const Index expectation : sys.copy_kind(copy_kind).expected.tracked)
      is_met[expectation] = 1;
  });
  for (const Index expectation : route.expected.tracked) {
    if (is_met[expectation] != 0) continue;
    blame_publish(expectation_of(sys, message, expectation), Cause::PartialRoute,
                  sys.plan.expectations[expectation].place);
  }
}

// A quorum queue without a majority keeps a publish waiting (C3), or refuses it in the end if the
// channel has not published to it before (C4).
inline bool is_refused_by_minority(System& sys, const Queue& queue, const Publisher& publisher,
                                   Index message) {
  if (queue.plan->type != QueueType::Quorum || is_available(sys, queue)) return false;
  if (may_refuse_again(sys, publisher, message)) {
    return !sys.either(Question::WaitsForMajority, queue.index);
  }
  return !sys.chooser->decided(Question::WaitsForMajority, queue.index, true);
}

// Gives a publish to the queues that it reaches, and returns what the broker will answer.
inline PublishStatus offer(System& sys, const Publisher& publisher, const Publication& publication,
                           bool in_commit) {
  const Route& route = sys.route(publication.route);
  const Index message = publication.message;
  if (route.opaque) {
    waive(sys, message, route.expected);
    ACKCHECK_TELL(sys, Waived, .actor = at_exchange(route.exchange), .message = message);
  }
  PublishStatus status = PublishStatus::Accepted;
  bool is_struck_off = false;
  std::vector<std::pair<Index, Detail>> failing_the_commit;  // By copy kind.
  const Index targets = hand_to_targets(sys, route, [&](Queue& queue, Index kind_index) {
    const Detail why = is_refused_by_minority(sys, queue, publisher, message)
                           ? Detail::QueueDown
                           : refusal(sys, queue, message, &publisher, publication.early);
    if (why == Detail::None) {
      return enqueue(
          sys, queue, route,
          {.message = small(message), .copy_kind = small(kind_index), .in_commit = in_commit});
    }
    const CopyKind& copy_kind = sys.copy_kind(kind_index);
    const bool dropped_by_commit =
        in_commit && is_replicated(queue) && why != Detail::InternalError;  // T9, T11
    if (dropped_by_commit || !route.confirmed) {
      blame_publish(sys, message, copy_kind.expected,
                    dropped_by_commit ? Cause::CommitDropped : Cause::RefusedUnnoticed,
                    queue.plan->place);
    }
    refuse(sys, queue, route, message, kind_index, why);
    if (!dropped_by_commit)
      status = PublishStatus::Refused;  // L6: the other queues keep their copies.
    if (why == Detail::Full && (dropped_by_commit || !route.confirmed)) {
      waive_if_intended(sys, queue, message, copy_kind, DropReason::MaxLength);
    }
    is_struck_off |= dropped_by_commit;
    if (in_commit && !dropped_by_commit) failing_the_commit.emplace_back(kind_index, why);
  });
  // T12: the channel no longer waits for that message, so it hears no other queue refuse it.
  if (is_struck_off) {
    status = PublishStatus::Accepted;
    for (const auto& [kind_index, why] : failing_the_commit) {
      const CopyKind& copy_kind = sys.copy_kind(kind_index);
      const Queue& queue = sys.queues[copy_kind.queue];
      blame_publish(sys, message, copy_kind.expected, Cause::RefusedUnnoticed, queue.plan->place);
      if (why == Detail::Full)
        waive_if_intended(sys, queue, message, copy_kind, DropReason::MaxLength);
    }
  }
  if (targets > 0 || route.opaque) {
    if (status == PublishStatus::Accepted || !route.confirmed)
      blame_missed_queues(sys, message, route);
    return status;
  }
  if (!route.mandatory || !route.confirmed) {
    blame_publish(sys, message, route.expected, Cause::Unroutable, route.place);  // P1
  }
  ACKCHECK_TELL(sys, Unroutable, .actor = at_exchange(route.exchange), .message = message,
                .cause = Cause::Unroutable, .label = route.label);
  return route.mandatory ? PublishStatus::Returned : PublishStatus::Accepted;  // P2
}

// The broker takes the oldest frame in flight. Returns false if that closes the channel (P3).
inline bool take_frame(System& sys, Publisher& publisher, bool in_commit) {
  const Index position = publisher.first_in_flight();
  Publication& publication = publisher.publications[position];
  const Route& route = sys.route(publication.route);
  const Index message = publication.message;
  if (!exchange_exists(sys, route.exchange)) {
    ACKCHECK_TELL(sys, Unroutable, .actor = at_exchange(route.exchange), .message = message,
                  .cause = Cause::MissingExchange, .label = route.label);
    return false;
  }
  const PublishStatus status = offer(sys, publisher, publication, in_commit);
  publication.status = status;
  publication.early = 0;
  --publisher.state->in_flight;
  if (!route.confirmed) hand_over(sys, message, route);
  // A producer without confirms still hears of a return; a handler does not wait for one.
  const bool heard = publication.awaited || (!route.confirmed && publisher.instance == kNone);
  if (status == PublishStatus::Returned && heard)
    return true;  // The return keeps the expectations.
  if (!publication.awaited) erase_publication(publisher, position);
  release(sys, message, route.expected, Cause::Unroutable, route.place);
  return true;
}

// Whether a publish that awaits its confirm has a copy in this queue.
inline bool went_to(const System& sys, const Publication& publication, const Queue& queue) {
  if (publication.status != PublishStatus::Accepted) return false;
  for (const Route::Target& target : sys.route(publication.route).targets) {
    if (target.queue != queue.index) continue;
    const auto is_its_copy = [&](const Entry& entry) {
      return entry.message == publication.message && entry.copy_kind == target.copy_kind;
    };
    return (target.usual && queue.exists()) || find_entry(queue, is_its_copy) != kNone;
  }
  return false;
}

inline bool can_answer(const System& sys, const Publication& publication) {
  if (publication.status > PublishStatus::Refused) return false;
  if (sys.cluster->down == 0) return true;
  return std::ranges::none_of(sys.route(publication.route).targets, [&](const auto& target) {
    const Queue& queue = sys.queues[target.queue];
    return is_replicated(queue) && !is_available(sys, queue) && went_to(sys, publication, queue);
  });  // C3
}

// The answer reaches the publisher. Returns the outcome if it is no plain confirm.
inline std::optional<Outcome> send_answer(System& sys, const Publisher& publisher,
                                          const Publication& publication, bool in_commit) {
  const Route& route = sys.route(publication.route);
  const RawEvent::Party from = at_exchange(route.exchange);
  const Index message = publication.message;
  if (publication.status == PublishStatus::Refused) {
    ACKCHECK_TELL(sys, Nacked, .actor = from, .other = at(publisher), .message = message);
    return Outcome::Nack;
  }
  const bool returned = publication.status == PublishStatus::Returned;
  if (returned) {
    ACKCHECK_TELL(sys, Returned, .actor = from, .other = at(publisher), .message = message);
  }
  if (route.confirmed && !in_commit) {  // P2: a return is followed by an ack.
    ACKCHECK_TELL(sys, Confirmed, .actor = from, .other = at(publisher), .message = message);
  }
  if (returned) return Outcome::Return;
  for (const Route::Target& target : route.targets) {
    mark_confirmed(sys, sys.queues[target.queue], message, target.copy_kind);
  }
  hand_over(sys, message, route);
  return std::nullopt;
}

// Ends the frame of a publish, or its return, if that is still on the wire.
inline void lose_frame(System& sys, const Publisher& publisher, const Publication& publication,
                       Detail why) {
  const Route& route = sys.route(publication.route);
  const Party exchange = at_exchange(route.exchange);
  if (publication.status == PublishStatus::InFlight) {
    const bool discarded = why == Detail::NoSuchExchange;  // P4
    if (!discarded || &publication != &publisher.publications[publisher.first_in_flight()]) {
      ACKCHECK_TELL(sys, FrameLost, .actor = at(publisher), .other = exchange,
                    .message = publication.message, .detail = Detail::PublishFrame);
    }
    const Cause cause = discarded ? Cause::MissingExchange : Cause::LostInFlight;
    if (!route.confirmed)
      blame_publish(sys, publication.message, route.expected, cause, route.place);
    return release(sys, publication.message, route.expected, cause, route.place);
  }
  if (publication.status <= PublishStatus::Refused && why != Detail::CommitFailed) {
    ACKCHECK_TELL(sys, FrameLost, .actor = exchange, .other = at(publisher),
                  .message = publication.message, .detail = Detail::AnswerFrame);
  }
  if (publication.status == PublishStatus::Returned) {
    release(sys, publication.message, route.expected, Cause::Unroutable, route.place);
  }
}

// Calls failed(publication) for each that was awaited.
void close_publisher(System& sys, Publisher& publisher, Detail why, auto failed) {
  if (publisher.publications.empty()) return;
  ACKCHECK_TELL(sys, ChannelClosed, .actor = at(publisher), .detail = why, .publishing = true);
  for (const Publication& publication : publisher.publications) {
    lose_frame(sys, publisher, publication, why);
  }
  for (const Publication& publication : publisher.publications) {
    if (publication.awaited) failed(publication);
  }
  publisher.publications.clear();
  *publisher.state = {};
}

inline Cause ignoring(Outcome outcome) {
  if (outcome == Outcome::Return) return Cause::ReturnIgnored;
  return outcome == Outcome::Nack ? Cause::NackIgnored : Cause::DisconnectIgnored;
}

}  // namespace ackcheck::ACKCHECK_RULES
