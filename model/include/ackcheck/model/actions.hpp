// What can happen next in a run. Faults are actions like any other.
#pragma once

#include <ackcheck/broker/chooser.hpp>
#include <ackcheck/model/faults.hpp>

namespace ackcheck {

// Whom an action or a question is about.
enum class Subject : std::uint8_t {
  Nobody,
  Producer,
  Instance,   // One instance of a consumer.
  Publisher,  // A publishing connection: a producer's, or the second one of a consumer instance.
  Queue,
  Node,
};

enum class ActionKind : std::uint8_t {
  Send,       // A producer publishes its next message, or the oldest one that failed.
  Commit,     // A producer sends tx.commit.
  Reconcile,  // At rest, a producer finds what is missing at the other end.
  Route,      // The broker takes the oldest frame of a publishing connection.
  Answer,     // A return, confirm, nack or commit-ok reaches the publisher.
  Connect,    // A consumer instance subscribes, declaring its queue if that is missing.
  Deliver,
  Handle,         // A handler takes its next step.
  HandleStale,    // Likewise, for a delivery that came over an earlier channel.
  Settle,         // The broker takes the oldest ack, requeue or reject of a consumer's channel.
  DeliverToDead,  // The queue sends a message into a connection that it does not know is dead.
  NoticeDead,     // The broker notices a dead connection, and requeues what it held.
  ExpireMessage,
  ExpireQueue,
  ForwardDeadLetter,  // A dead letter that was held, or on its way, reaches its targets.
  SyncMirrors,
  Restart,
  ConsumerTimeout,
  BrokerCrash,
  PowerLoss,
  NodeLoss,
  DropPublisher,
  DropConsumer,
  SendUnroutable,
  ConsumerCrash,
  HandlerError,
  Poison,
  BacklogFill,  // Other traffic fills the queue: it drops its head, or refuses the next message.
  BacklogExpireMessage,
  BacklogExpireQueue,
  BrokerNack,  // The queue will refuse the next publish from a client.
  ConfirmTimeout,
  ProducerCrash,
  // A fault that lasts goes on doing harm, at no further cost.
  SendFails,     // No node is up, so a producer's resend fails at once.
  PublishFails,  // Likewise for a handler's publish.
  DropHead,      // Other traffic still fills the queue, and pushes another message out.
};

struct ActionRow {
  ActionKind value;
  std::string_view name;  // As trace files spell it.
  Subject subject;
  std::optional<Fault> fault;
};

inline constexpr auto kActions = std::to_array<ActionRow>({
    {ActionKind::Send, "send", Subject::Producer, {}},
    {ActionKind::Commit, "commit", Subject::Producer, {}},
    {ActionKind::Reconcile, "reconcile", Subject::Producer, {}},
    {ActionKind::Route, "route", Subject::Publisher, {}},
    {ActionKind::Answer, "answer", Subject::Publisher, {}},
    {ActionKind::Connect, "connect", Subject::Instance, {}},
    {ActionKind::Deliver, "deliver", Subject::Instance, {}},
    {ActionKind::Handle, "handle", Subject::Instance, {}},
    {ActionKind::HandleStale, "handle-stale", Subject::Instance, {}},
    {ActionKind::Settle, "settle", Subject::Instance, {}},
    {ActionKind::DeliverToDead, "deliver-to-dead", Subject::Queue, {}},
    {ActionKind::NoticeDead, "notice-dead", Subject::Queue, {}},
    {ActionKind::ExpireMessage, "expire-message", Subject::Queue, {}},
    {ActionKind::ExpireQueue, "expire-queue", Subject::Queue, {}},
    {ActionKind::ForwardDeadLetter, "forward-dead-letter", Subject::Queue, {}},
    {ActionKind::SyncMirrors, "sync-mirrors", Subject::Queue, {}},
    {ActionKind::Restart, "restart", Subject::Node, {}},
    {ActionKind::ConsumerTimeout, "consumer-timeout", Subject::Instance, {}},
    {ActionKind::BrokerCrash, "broker-crash", Subject::Node, Fault::BrokerCrash},
    {ActionKind::PowerLoss, "power-loss", Subject::Node, Fault::PowerLoss},
    {ActionKind::NodeLoss, "node-loss", Subject::Node, Fault::NodeLoss},
    {ActionKind::DropPublisher, "drop-publisher", Subject::Publisher, Fault::NetworkDrop},
    {ActionKind::DropConsumer, "drop-consumer", Subject::Instance, Fault::NetworkDrop},
    {ActionKind::SendUnroutable, "send-unroutable", Subject::Producer, Fault::UnroutableKey},
    {ActionKind::ConsumerCrash, "consumer-crash", Subject::Instance, Fault::ConsumerCrash},
    {ActionKind::HandlerError, "handler-error", Subject::Instance, Fault::HandlerError},
    {ActionKind::Poison, "poison", Subject::Instance, Fault::PoisonMessage},
    {ActionKind::BacklogFill, "backlog-fill", Subject::Queue, Fault::Backlog},
    {ActionKind::BacklogExpireMessage, "backlog-expire-message", Subject::Queue, Fault::Backlog},
    {ActionKind::BacklogExpireQueue, "backlog-expire-queue", Subject::Queue, Fault::Backlog},
    {ActionKind::BrokerNack, "broker-nack", Subject::Queue, Fault::BrokerNack},
    {ActionKind::ConfirmTimeout, "confirm-timeout", Subject::Producer, Fault::ConfirmTimeout},
    {ActionKind::ProducerCrash, "producer-crash", Subject::Producer, Fault::ProducerCrash},
    {ActionKind::SendFails, "send-fails", Subject::Producer, {}},
    {ActionKind::PublishFails, "publish-fails", Subject::Instance, {}},
    {ActionKind::DropHead, "drop-head", Subject::Queue, {}},
});
static_assert(in_enum_order(kActions));
constexpr const auto& table_of(ActionKind) { return kActions; }

struct QuestionRow {
  Question value;
  std::string_view name;
  Subject subject;
};

inline constexpr auto kQuestions = std::to_array<QuestionRow>({
    {Question::Key, "key", Subject::Nobody},
    {Question::WhichPublish, "which-publish", Subject::Nobody},
    {Question::WhichHandler, "which-handler", Subject::Nobody},
    {Question::WhichDead, "which-dead", Subject::Nobody},
    {Question::WhichSubscriber, "which-subscriber", Subject::Queue},
    {Question::DeliversFirst, "delivers-first", Subject::Queue},
    {Question::FirstNoticed, "first-noticed", Subject::Queue},
    {Question::NextHolder, "next-holder", Subject::Queue},
    {Question::DeliveriesLost, "deliveries-lost", Subject::Instance},
    {Question::AcceptsBurst, "accepts-burst", Subject::Queue},
    {Question::Graceful, "graceful", Subject::Nobody},
    {Question::PublisherWasHere, "publisher-was-here", Subject::Publisher},
    {Question::ConsumerWasHere, "consumer-was-here", Subject::Instance},
    {Question::QueueWasHere, "queue-was-here", Subject::Queue},
    {Question::Leader, "leader", Subject::Queue},
    {Question::MirrorNode, "mirror-node", Subject::Queue},
    {Question::Promoted, "promoted", Subject::Queue},
    {Question::MessagesLost, "messages-lost", Subject::Queue},
    {Question::CommitLost, "commit-lost", Subject::Queue},
    {Question::ComesBack, "comes-back", Subject::Queue},
    {Question::DeadLetterWaits, "dead-letter-waits", Subject::Queue},
    {Question::DeadLetterArrives, "dead-letter-arrives", Subject::Queue},
    {Question::WhichDeadLetter, "which-dead-letter", Subject::Queue},
    {Question::DeadLettersLost, "dead-letters-lost", Subject::Queue},
    {Question::Replayed, "replayed", Subject::Queue},
    {Question::ClosesNext, "closes-next", Subject::Nobody},
    {Question::ExpiresFirst, "expires-first", Subject::Queue},
    {Question::MoreDead, "more-dead", Subject::Queue},
    {Question::BacklogLasts, "backlog-lasts", Subject::Queue},
    {Question::WaitsForMajority, "waits-for-majority", Subject::Queue},
    {Question::RepeatDropped, "repeat-dropped", Subject::Instance},
    {Question::RemovalWritten, "removal-written", Subject::Queue},
    {Question::FirstTarget, "first-target", Subject::Queue},
    {Question::ExpiresAtStart, "expires-at-start", Subject::Queue},
    {Question::TakesHeld, "takes-held", Subject::Queue},
    {Question::RefusedTries, "refused-tries", Subject::Queue},
    {Question::StaysHeld, "stays-held", Subject::Queue},
    {Question::StopsFlagging, "stops-flagging", Subject::Queue},
});
static_assert(in_enum_order(kQuestions));
constexpr const auto& table_of(Question) { return kQuestions; }

}  // namespace ackcheck
