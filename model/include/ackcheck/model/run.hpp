// A run in the design's own names: the steps that make it, and the events that people read.
#pragma once

#include <ackcheck/model/actions.hpp>
#include <ackcheck/model/causes.hpp>
#include <ackcheck/model/design.hpp>
#include <compare>
#include <memory>

namespace ackcheck {

enum class ActorKind : std::uint8_t { Nobody, Producer, Exchange, Queue, Consumer, Node };
ACKCHECK_NAMES(ActorKind, "nobody", "producer", "exchange", "queue", "consumer", "node")

struct Actor {
  ActorKind kind = ActorKind::Nobody;
  std::string name;     // Empty for a node, and for the default exchange.
  unsigned number = 0;  // Of a consumer's instance or of a node, from 1. Otherwise 0.

  friend auto operator<=>(const Actor&, const Actor&) = default;
};

// One answer that is not 0. A step that asks the same question again lists each by `repeat`.
struct NamedAnswer {
  Question question = Question::Key;
  Actor about;
  unsigned repeat = 0;
  unsigned value = 0;

  friend bool operator==(const NamedAnswer&, const NamedAnswer&) = default;
};

struct NamedStep {
  ActionKind action = ActionKind::Send;
  Actor actor;
  std::vector<NamedAnswer> answers;

  friend bool operator==(const NamedStep&, const NamedStep&) = default;
};

// One cause at one place: a producer, a queue or a consumer.
struct Violation {
  Cause cause = Cause::None;
  Actor place;

  // Such as "transient-message@queue.alder". It stays the same across runs and unrelated edits.
  [[nodiscard]] std::string id() const {
    return std::string(name_of(cause)) + "@" + std::string(name_of(place.kind)) + "." + place.name;
  }
  friend auto operator<=>(const Violation&, const Violation&) = default;
};

// All that it takes to play a failure again. A trace file holds exactly this.
struct Trace {
  std::shared_ptr<const Design> design;
  Violation violation;
  std::vector<NamedStep> steps;
  std::optional<std::size_t> loop_start;  // The steps from this index on repeat for ever.
  std::optional<std::uint64_t> seed;
};

// The comment of each kind reads "actor -> other", then the fields that it sets. A publisher is a
// producer or a consumer instance.
enum class EventKind : std::uint8_t {
  FaultStruck,  // whom it hits; see the step's action. message (poison, error, timeout), graceful
  // Publishing
  Published,     // publisher -> exchange. message, key, headers, persistent, mandatory, again
  CommitSent,    // producer -> exchange
  Enqueued,      // exchange -> queue. message, persistent (it is meant for the disk)
  Unroutable,    // exchange. message, key; cause: Unroutable, MissingExchange or DeadLetter...
  Refused,       // exchange -> queue. message, detail: Full, QueueDown or InternalError
  Returned,      // exchange -> publisher. message
  Confirmed,     // exchange -> publisher. message
  Nacked,        // exchange -> publisher. message
  Committed,     // exchange -> producer
  Forgotten,     // producer. message: it counts as sent. cause, if a failure is being ignored
  WillResend,    // producer. message
  Reported,      // producer. message: the application is told that it failed
  FoundMissing,  // producer. message: reconciliation misses it
  // Consuming
  Subscribed,         // consumer -> queue
  Delivered,          // queue -> consumer. message, again (redelivered); detail DeadConnection
  Processed,          // consumer -> queue. message, again (a duplicate)
  StepFailed,         // consumer. message, step (Process or Publish)
  MarkerChecked,      // consumer. message: not seen before
  MarkerSet,          // consumer. message
  Skipped,            // consumer. message: its marker is set
  Retried,            // consumer. message
  Abandoned,          // consumer. message: the steps ended without settling it
  SettlementSent,     // consumer -> queue. message, step (Ack ... Reject), count (tag), again (old)
  SettlementDropped,  // consumer. message, step: its channel is gone
  Settled,            // consumer -> queue. message, step: the broker acts on it, once per message
  // Queues
  Requeued,        // queue. message, count (of deliveries so far, where there is a limit)
  Removed,         // queue. message, cause (None after an ack or a hand-over of a dead letter)
  CameBack,        // queue. message: removed before the crash, and there again after it
  DeadLettered,    // queue -> exchange. message, key, cause (why it left)
  DeadLetterHeld,  // queue. message, cause: kept until a target confirms it
  Declared,        // client -> queue or exchange
  Deleted,         // queue or exchange. cause (for a queue)
  QueueDown,       // queue
  MirrorPromoted,  // queue -> node
  MirrorsSynced,   // queue
  // Connections
  ChannelClosed,  // client. detail; publishing (a publishing connection, not a subscription)
  FrameLost,      // sender -> receiver. message, detail: one of the ...Frame; step for a settlement
  DeadNoticed,    // queue -> consumer
  NodeUp,         // node
  // The ledger
  Lost,    // place of the finding -> the owed queue, or nobody. message, cause
  Waived,  // queue. message
  // A user's own handler
  CodeRan,  // consumer. message, key (in words: it starts, or what it does with its store)
  // An outage
  NotConnected,  // publisher -> exchange. message: it cannot be published, as no node is up
};
ACKCHECK_NAMES(EventKind, "fault", "published", "commit-sent", "enqueued", "unroutable", "refused",
               "returned", "confirmed", "nacked", "committed", "forgotten", "will-resend",
               "reported", "found-missing", "subscribed", "delivered", "processed", "step-failed",
               "marker-checked", "marker-set", "skipped", "retried", "abandoned", "settlement-sent",
               "settlement-dropped", "settled", "requeued", "removed", "came-back", "dead-lettered",
               "dead-letter-held", "declared", "deleted", "queue-down", "mirror-promoted",
               "mirrors-synced", "channel-closed", "frame-lost", "dead-noticed", "node-up", "lost",
               "waived", "code-ran", "not-connected")

enum class Detail : std::uint8_t {
  None,
  // Why a queue refuses a message
  Full,
  QueueDown,
  InternalError,
  // Where a delivery goes. Its consumer has no instance number.
  DeadConnection,
  // Why a channel closes
  NetworkDrop,
  NodeDown,
  ClientCrash,
  ClosedByClient,
  NoSuchExchange,
  CommitFailed,
  UnknownTag,
  ConsumerTimeout,
  Cancelled,  // The queue is gone, down or has a new leader.
  // Which frame is lost
  PublishFrame,
  AnswerFrame,  // A confirm, nack or return that was due.
  DeliveryFrame,
  SettlementFrame,
};
ACKCHECK_NAMES(Detail, "none", "full", "queue-down", "internal-error", "dead-connection",
               "network-drop", "node-down", "client-crash", "closed-by-client", "no-such-exchange",
               "commit-failed", "unknown-tag", "consumer-timeout", "cancelled", "publish-frame",
               "answer-frame", "delivery-frame", "settlement-frame")

// Messages are numbered from 1 in the order in which they are first sent: m1, m2, ...
using MessageNumber = unsigned;

struct Event {
  EventKind kind = EventKind::FaultStruck;
  Actor actor;
  Actor other;
  MessageNumber message = 0;  // 0: none.
  Cause cause = Cause::None;
  Detail detail = Detail::None;
  StepKind step = StepKind::Process;
  std::string key;
  HeaderTable headers;
  unsigned count = 0;
  bool persistent = false;
  bool mandatory = false;
  bool again = false;
  bool graceful = false;
  bool publishing = false;
  bool awaited = false;  // Of a publish: its sender waits for the broker's answer.
};

struct QueuedMessage {
  enum class Status : std::uint8_t { Ready, Unacked, DeadLetter };

  MessageNumber message = 0;
  Status status = Status::Ready;
  bool written = false;  // It is sure to survive a kill.
  bool redelivered = false;

  friend bool operator==(const QueuedMessage&, const QueuedMessage&) = default;
};

struct QueueContents {
  std::string queue;
  bool exists = true;
  bool available = true;
  std::size_t size = 0;
  std::vector<QueuedMessage> head;  // The first few of `size`.

  friend bool operator==(const QueueContents&, const QueueContents&) = default;
};

struct RunStep {
  NamedStep step;
  std::vector<Event> events;           // In the order in which they happen. Never empty.
  std::vector<QueueContents> changed;  // The queues that this step changed, as it left them.
};

// What a trace shows when it is played.
struct Run {
  std::vector<RunStep> steps;
  std::optional<std::size_t> loop_start;
  MessageNumber culprit = 0;  // The message that the violation is about, if it is about one.
  std::string property;       // A user's own property that the run breaks, in place of a violation.
};

}  // namespace ackcheck
