// What comes out of the broker: replies to a channel's client, and events for whoever observes.
#pragma once

#include "state.hpp"

namespace ackcheck::ACKCHECK_HOST {

namespace reply {

struct Deliver {
  const Subscription& subscription;
  Copy copy;
  Small tag;
  bool redelivered;       // The flag in the frame.
  bool delivered_before;  // What is really so.
};
// A confirm, a nack, or a return with the confirm that follows it (P2), by the publish's status.
struct Answer {
  PendingPublish publish;
  Index position;  // That it had among the channel's publishes.
};
struct CommitOk {};
// The channel still lists the publishes that now get no answer.
struct Close {
  CloseReason why;
};

}  // namespace reply

// No rule depends on what an observer does with these.
namespace event {

// clang-format off
// A publish
struct PublishArrived { const Routing& routing; Index message; };
struct NoSuchExchange { const Routing& routing; Index message; };
struct Unroutable { const Routing& routing; Index message; };
struct PublishRouted { const Routing& routing; Index message; bool is_refused; };
struct PublishTaken { const Routing& routing; Index message; bool is_being_returned; };
struct Answered { const Channel& channel; PendingPublish publish; };
struct AnswerForgone { PendingPublish publish; };
struct PublishLost { const Channel& channel; Index position; CloseReason why; };  // Or its answer.

// A copy and a queue
struct Accepted { const Routing& routing; const Queue& queue; Copy copy; };
struct Stored { const Queue& queue; Copy copy; };
struct Refused { const Routing& routing; const Queue& queue; Copy copy; Refusal why; };
struct RefusalUnheard { const Queue& queue; Copy copy; Refusal why; bool commit_succeeds; };
struct Removed { const Queue& queue; Copy copy; Removal why; };
struct CameBack { const Queue& queue; Copy copy; };  // A crash has undone its removal.
struct LengthLimitReached { const Queue& queue; };
struct DeliveryLimitReached { const Queue& queue; };

// A delivery
struct Delivered { const Subscription& subscription; Copy copy; bool redelivered; };
struct DeliveredToDead { const Queue& queue; Index consumer; Copy copy; bool redelivered; };
struct AutoAcked { Index consumer; Copy copy; };
struct Settled { const Subscription& subscription; Copy copy; Settlement settlement; };
struct Acked { const Subscription& subscription; Copy copy; Settlement settlement; bool is_named; };
struct Requeued { const Queue& queue; Copy copy; Index delivery_count; };
struct SettlementLost { const Channel& channel; Settlement settlement; };

// A dead letter
struct DeadLetterOfRefusal { Copy copy; };  // Of a message that its queue never had.
struct DeadLettered { const Queue& queue; Copy copy; Removal reason; const Routing& routing; };
struct DeadLetterArriving { const Queue& queue; DeadLetter letter; const Routing* routing; };
struct DeadLetterRefused { const Queue& queue; Copy copy; const Queue& target; Copy refused; Refusal why; };
struct DeadLetterUnroutable { const Routing& routing; Copy copy; };
struct DeadLetterEnded { const Queue& queue; DeadLetter letter; bool is_taken; };
struct DeadLetterLost { const Queue& queue; Copy copy; const Routing& routing; };
struct DeadLetterReplayed { const Queue& queue; DeadLetter letter; };
struct DeadLetterHeld { const Queue& queue; Copy copy; Removal reason; };
struct HeldDeadLetterArriving { Copy copy; const Routing& routing; };
struct HeldDeadLetterEnded { const Queue& queue; Copy copy; };

// Topology, channels and nodes
struct ExchangeDeclared { const Channel& channel; Index exchange; };
struct ExchangeDeleted { Index exchange; };
struct QueueDeclared { const Channel& channel; const Queue& queue; };
struct QueueDeleted { const Queue& queue; Removal why; };
struct QueueDown { const Queue& queue; };
struct MirrorPromoted { const Queue& queue; Index node; };
struct MirrorsSynced { const Queue& queue; };
struct Subscribed { const Subscription& subscription; };
struct ChannelClosed { const Channel& channel; CloseReason why; };
struct DeadConnectionNoticed { const Queue& queue; Index consumer; };
struct NodeUp { Index node; };
// clang-format on

}  // namespace event
}  // namespace ackcheck::ACKCHECK_HOST
