// Writes events down as people read them.
#pragma once

#include "../guarantees/broker_observer.hpp"
#include "../guarantees/client_observer.hpp"

namespace ackcheck::ACKCHECK_HOST {

constexpr Detail detail_of(Refusal why) {
  return std::array{Detail::None, Detail::Full, Detail::QueueDown, Detail::InternalError}.at(
      static_cast<std::size_t>(why));
}

constexpr Detail detail_of(CloseReason why) {
  using enum Detail;
  return std::array{NetworkDrop,  NodeDown,   ClientCrash,     ClosedByClient, NoSuchExchange,
                    CommitFailed, UnknownTag, ConsumerTimeout, Cancelled}
      .at(static_cast<std::size_t>(why));
}

constexpr StepKind step_of(Settlement settlement) {
  if (settlement.disposition == Disposition::Requeue) return StepKind::Requeue;
  if (settlement.disposition == Disposition::Reject) return StepKind::Reject;
  return settlement.multiple ? StepKind::AckMultiple : StepKind::Ack;
}

inline Party at(const Routing& routing) { return at_exchange(routing.exchange); }
inline Party at_consumer(const Observed& sys, Index consumer) {
  return at_place(sys.plan.consumers[consumer].place);
}

// Publishes

inline void record(Observed& sys, const event::Published& it) {
  ACKCHECK_RECORD(sys, Published, .actor = at(it.channel), .other = at(it.route),
                  .message = it.message, .label = it.route.label, .persistent = it.route.persistent,
                  .mandatory = it.route.mandatory, .again = it.again,
                  .awaited = it.route.confirmed);
}

inline void record_unroutable(Observed& sys, const Routing& routing, Index message, Cause cause) {
  ACKCHECK_RECORD(sys, Unroutable, .actor = at(routing), .message = message, .cause = cause,
                  .label = route_of(routing).label);
}

inline void record(Observed& sys, const event::NoSuchExchange& it) {
  record_unroutable(sys, it.routing, it.message, Cause::MissingExchange);
}

inline void record(Observed& sys, const event::Unroutable& it) {
  record_unroutable(sys, it.routing, it.message, Cause::Unroutable);
}

// A return is followed by a confirm (P2).
inline void record(Observed& sys, const event::Answered& it) {
  const Route& route = sys.route(it.publish.route);
  const Index message = it.publish.message;
  if (it.publish.status == PublishStatus::Refused) {
    ACKCHECK_RECORD(sys, Nacked, .actor = at(route), .other = at(it.channel), .message = message);
    return;
  }
  if (it.publish.status == PublishStatus::Returned) {
    ACKCHECK_RECORD(sys, Returned, .actor = at(route), .other = at(it.channel), .message = message);
  }
  if (route.confirmed && !it.channel.transacted) {
    ACKCHECK_RECORD(sys, Confirmed, .actor = at(route), .other = at(it.channel),
                    .message = message);
  }
}

inline void record(Observed& sys, const event::PublishLost& it) {
  const PendingPublish& publish = it.channel.publishes[it.position];
  const Party exchange = at(sys.route(publish.route));
  if (publish.status == PublishStatus::InFlight) {
    const bool is_at_fault =
        it.why == CloseReason::NoSuchExchange && it.position == it.channel.first_in_flight();
    if (is_at_fault) return;
    ACKCHECK_RECORD(sys, FrameLost, .actor = at(it.channel), .other = exchange,
                    .message = publish.message, .detail = Detail::PublishFrame);
  } else if (it.why != CloseReason::CommitFailed) {
    ACKCHECK_RECORD(sys, FrameLost, .actor = exchange, .other = at(it.channel),
                    .message = publish.message, .detail = Detail::AnswerFrame);
  }
}

// Producers

inline void record(Observed& sys, const event::CountedAsSent& it) {
  ACKCHECK_RECORD(sys, Forgotten, .actor = at_place(it.route.place), .message = it.message,
                  .cause = it.ignored ? cause_of_ignoring(*it.ignored) : Cause::None);
}

inline void record(Observed& sys, const event::Reported& it) {
  ACKCHECK_RECORD(sys, Reported, .actor = at_place(it.route.place), .message = it.message);
}

inline void record(Observed& sys, const event::WillResend& it) {
  ACKCHECK_RECORD(sys, WillResend, .actor = at_place(it.route.place), .message = it.message);
}

// Copies in queues

inline void record(Observed& sys, const event::Accepted& it) {
  ACKCHECK_RECORD(sys, Enqueued, .actor = at(it.routing), .other = at(it.queue),
                  .message = it.copy.message,
                  .persistent = sys.kind_of(it.copy).persistent && it.queue.settings->durable);
}

inline void record(Observed& sys, const event::Refused& it) {
  ACKCHECK_RECORD(sys, Refused, .actor = at(it.routing), .other = at(it.queue),
                  .message = it.copy.message, .detail = detail_of(it.why));
}

inline void record(Observed& sys, const event::Removed& it) {
  ACKCHECK_RECORD(sys, Removed, .actor = at(it.queue), .message = it.copy.message,
                  .cause = cause_of(it.why));
}

inline void record(Observed& sys, const event::CameBack& it) {
  ACKCHECK_RECORD(sys, CameBack, .actor = at(it.queue), .message = it.copy.message);
}

// Deliveries

inline void record(Observed& sys, const event::Delivered& it) {
  ACKCHECK_RECORD(sys, Delivered, .actor = at(sys.queue_of(it.subscription)),
                  .other = at(it.subscription), .message = it.copy.message,
                  .again = it.redelivered);
}

inline void record(Observed& sys, const event::DeliveredToDead& it) {
  ACKCHECK_RECORD(sys, Delivered, .actor = at(it.queue), .other = at_consumer(sys, it.consumer),
                  .message = it.copy.message, .detail = Detail::DeadConnection,
                  .again = it.redelivered);
}

inline void record(Observed& sys, const event::Processed& it) {
  const Instance& instance = it.handler.instance;
  ACKCHECK_RECORD(sys, Processed, .actor = at(instance),
                  .other = at(sys.queues[instance.plan->queue]), .message = it.handler.message(),
                  .again = was_processed(sys, it.handler.delivery().copy));
}

inline void record(Observed& sys, const event::Skipped& it) {
  ACKCHECK_RECORD(sys, Skipped, .actor = at(it.handler.instance), .message = it.handler.message());
}

inline void record(Observed& sys, const event::Settled& it) {
  ACKCHECK_RECORD(sys, Settled, .actor = at(it.subscription),
                  .other = at(sys.queue_of(it.subscription)), .message = it.copy.message,
                  .step = step_of(it.settlement));
}

inline void record(Observed& sys, const event::Requeued& it) {
  ACKCHECK_RECORD(sys, Requeued, .actor = at(it.queue), .message = it.copy.message,
                  .count = it.delivery_count);
}

inline void record(Observed& sys, const event::SettlementLost& it) {
  const Subscription& subscription = sys.subscriptions[it.channel.subscriptions.front()];
  const Queue& queue = sys.queue_of(subscription);
  const Index position = find_delivery(queue, subscription, it.settlement.tag);
  ACKCHECK_RECORD(
      sys, FrameLost, .actor = at(it.channel), .other = at(queue),
      .message = position == kNone ? kNone : Index{queue.entries[position].copy.message},
      .detail = Detail::SettlementFrame, .step = step_of(it.settlement));
}

// Dead letters

inline void record(Observed& sys, const event::DeadLettered& it) {
  ACKCHECK_RECORD(sys, DeadLettered, .actor = at(it.queue), .other = at(it.routing),
                  .message = it.copy.message, .cause = cause_of(it.reason),
                  .label = route_of(it.routing).label);
}

inline void record(Observed& sys, const event::DeadLetterUnroutable& it) {
  record_unroutable(sys, it.routing, it.copy.message, cause_of_no_route(it.routing));
}

inline void record(Observed& sys, const event::DeadLetterLost& it) {
  ACKCHECK_RECORD(sys, FrameLost, .actor = at(it.queue), .other = at(it.routing),
                  .message = it.copy.message, .detail = Detail::PublishFrame);
}

inline void record(Observed& sys, const event::DeadLetterReplayed& it) {
  record(sys, event::CameBack{it.queue, it.letter.copy});
  record(sys, event::Removed{it.queue, it.letter.copy, it.letter.reason});
}

inline void record(Observed& sys, const event::DeadLetterHeld& it) {
  ACKCHECK_RECORD(sys, DeadLetterHeld, .actor = at(it.queue), .message = it.copy.message,
                  .cause = cause_of(it.reason));
}

// Topology, channels and nodes

inline void record(Observed& sys, const event::ExchangeDeclared& it) {
  ACKCHECK_RECORD(sys, Declared, .actor = at(it.channel), .other = at_exchange(it.exchange));
}

inline void record(Observed& sys, const event::ExchangeDeleted& it) {
  ACKCHECK_RECORD(sys, Deleted, .actor = at_exchange(it.exchange));
}

inline void record(Observed& sys, const event::QueueDeclared& it) {
  ACKCHECK_RECORD(sys, Declared, .actor = at(it.channel), .other = at(it.queue));
}

inline void record(Observed& sys, const event::QueueDeleted& it) {
  ACKCHECK_RECORD(sys, Deleted, .actor = at(it.queue), .cause = cause_of(it.why));
}

inline void record(Observed& sys, const event::QueueDown& it) {
  ACKCHECK_RECORD(sys, QueueDown, .actor = at(it.queue));
}

inline void record(Observed& sys, const event::MirrorPromoted& it) {
  ACKCHECK_RECORD(sys, MirrorPromoted, .actor = at(it.queue), .other = at_node(it.node));
}

inline void record(Observed& sys, const event::MirrorsSynced& it) {
  ACKCHECK_RECORD(sys, MirrorsSynced, .actor = at(it.queue));
}

inline void record(Observed& sys, const event::Subscribed& it) {
  ACKCHECK_RECORD(sys, Subscribed, .actor = at(it.subscription),
                  .other = at(sys.queue_of(it.subscription)));
}

inline void record(Observed& sys, const event::ChannelClosed& it) {
  ACKCHECK_RECORD(sys, ChannelClosed, .actor = at(it.channel), .detail = detail_of(it.why),
                  .publishing = it.channel.subscriptions.empty());
}

inline void record(Observed& sys, const event::DeadConnectionNoticed& it) {
  ACKCHECK_RECORD(sys, DeadNoticed, .actor = at(it.queue), .other = at_consumer(sys, it.consumer));
}

inline void record(Observed& sys, const event::NodeUp& it) {
  ACKCHECK_RECORD(sys, NodeUp, .actor = at_node(it.node));
}

}  // namespace ackcheck::ACKCHECK_HOST
