// The words for every event. phrases.cpp fills in the fields in braces:
//   {m} the messages   {actor}, {other} who   {s}, {es} the verb's ending, if one actor does it
//   {its} its or their   {why} the reason   {how} details of a publish   {step} ack, requeue, ...
//   {deed} what a user's own handler does
#pragma once

#include "phrases.hpp"

namespace ackcheck {

// Which events of its kind a phrase is for.
enum class When : std::uint8_t {
  Always,
  Again,
  InMemory,
  Graceful,
  NoMessage,
  HasCause,
  HasCount,
  InPublishStep,
  NoSuchExchange,
  OnExchange,
  NoOther,
  WithItsQueue,
  InCycle,
  DeadConnection,
  DeadLetterFrame,
  PublishFrame,
  AnswerFrame,
  DeliveryFrame,
  AfterConfirm,
  ToBeForgotten,
  ToldByFault,
};

struct Phrase {
  std::string_view subject;
  std::string_view predicate;
  Mark mark;
  std::string_view label;
};

template <class Kind>
struct PhraseRow {
  Kind kind;
  When when;
  Phrase phrase;
};

// The first row that fits is used.
// clang-format off
inline constexpr auto kEventPhrases = [] {
  using enum EventKind;
  using enum Mark;
  return std::to_array<PhraseRow<EventKind>>({
    {Published, When::Again, {"{actor}", "publishes {m} again to {other}{how}", Arrow, "publish {m} again"}},
    {Published, When::InMemory, {"{actor}", "publishes {m} to {other}{how}", Arrow, "publish {m} (not persistent)"}},
    {Published, When::Always, {"{actor}", "publishes {m} to {other}{how}", Arrow, "publish {m} (persistent)"}},
    {CommitSent, When::Always, {"{actor}", "asks the broker to commit its transaction", Arrow, "commit"}},
    {Enqueued, When::InMemory, {"{actor}", "routes {m} to {other}, in memory only", Arrow, "route {m}"}},
    {Enqueued, When::Always, {"{actor}", "routes {m} to {other}", Arrow, "route {m}"}},
    {Unroutable, When::NoSuchExchange, {"the broker", "drops {m}, as {actor} does not exist", Warning, "no such exchange: {m} dropped"}},
    {Unroutable, When::InCycle, {"{actor}", "drops {m} rather than send it round in a circle", Warning, "{m} dropped: dead-letter cycle"}},
    {Unroutable, When::Always, {"{actor}", "finds no queue for {m}{how}", Warning, "no route for {m}"}},
    {Refused, When::Always, {"{other}", "refuses {m} ({why})", LostArrow, "{m} refused ({why})"}},
    {Returned, When::Always, {"the broker", "returns {m} to {other} as unroutable", Reply, "return {m}"}},
    {Confirmed, When::Always, {"the broker", "confirms {m} to {other}", Reply, "confirm {m}"}},
    {Nacked, When::Always, {"the broker", "sends {other} a nack for {m}", Reply, "nack {m}"}},
    {Committed, When::Always, {"the broker", "tells {other} that the commit succeeded", Reply, "commit-ok"}},
    {Forgotten, When::HasCause, {"{actor}", "count{s} {m} as sent, {why}", Warning, "{m} counts as sent"}},
    {Forgotten, When::Always, {"{actor}", "count{s} {m} as sent", Box, "{m} counts as sent"}},
    {WillResend, When::AfterConfirm, {"{actor}", "will send {m} again, as part of the batch failed", Box, "will resend {m}"}},
    {WillResend, When::Always, {"{actor}", "will send {m} again", Box, "will resend {m}"}},
    {Reported, When::AfterConfirm, {"{actor}", "report{s} {m} as failed, as part of the batch failed", Box, "report {m} as failed"}},
    {Reported, When::Always, {"{actor}", "report{s} {m} as failed", Box, "report {m} as failed"}},
    {FoundMissing, When::Always, {"{actor}", "finds {m} missing from the records of the other end", Box, "reconcile: {m} missing"}},
    {Subscribed, When::Always, {"{actor}", "subscribes to {other}", Reply, "subscribe"}},
    {Delivered, When::DeadConnection, {"{actor}", "sends {m} into a dead connection of {other}", LostArrow, "deliver {m}: dead connection"}},
    {Delivered, When::Again, {"{actor}", "redelivers {m} to {other}", Arrow, "deliver {m} (redelivered)"}},
    {Delivered, When::Always, {"{actor}", "delivers {m} to {other}", Arrow, "deliver {m}"}},
    {Processed, When::Again, {"{actor}", "processes {m} again", Warning, "process {m} again"}},
    {Processed, When::Always, {"{actor}", "processes {m}", Box, "process {m}"}},
    {StepFailed, When::InPublishStep, {"{actor}", "fails to publish {m}", Warning, "publishing {m} fails"}},
    {StepFailed, When::ToldByFault, {"", "", None, ""}},
    {StepFailed, When::Always, {"{actor}", "fails to process {m}", Warning, "processing {m} fails"}},
    {MarkerChecked, When::Always, {"{actor}", "looks {m} up, and has not seen it before", Box, "{m} not seen before"}},
    {MarkerSet, When::Always, {"{actor}", "marks {m} as seen", Box, "mark {m} as seen"}},
    {Skipped, When::Always, {"{actor}", "skips {m} as a duplicate", Box, "skip {m}: marked as seen"}},
    {Retried, When::Always, {"{actor}", "tries {m} again from the start", Box, "retry {m}"}},
    {Abandoned, When::Always, {"{actor}", "leaves {m} unacked", Warning, "{m} left unacked"}},
    {SettlementSent, When::Again, {"{actor}", "sends {a_step} for {m} with a tag from its old channel", Reply, "{step} {m} (old tag)"}},
    {SettlementSent, When::Always, {"{actor}", "sends {a_step} for {m}", Reply, "{step} {m}"}},
    {SettlementDropped, When::Always, {"{actor}", "cannot {step} {m}, as the channel is gone", Warning, "cannot {step} {m}: channel gone"}},
    {Settled, When::Always, {"{other}", "applies the {step} to {m}", OtherBox, "{step} applied to {m}"}},
    {Requeued, When::HasCount, {"{actor}", "put{s} {m} back ({count} so far)", Box, "{m} put back ({count})"}},
    {Requeued, When::Always, {"{actor}", "put{s} {m} back", Box, "{m} put back"}},
    {Removed, When::WithItsQueue, {"{actor}", "drop{s} {m}", None, ""}},
    {Removed, When::ToBeForgotten, {"{actor}", "forget{s} {m} at once ({why})", Warning, "forget {m}: {why}"}},
    {Removed, When::HasCause, {"{actor}", "drop{s} {m} ({why})", Warning, "drop {m}: {why}"}},
    {Removed, When::Always, {"{actor}", "remove{s} {m}", None, ""}},
    {CameBack, When::Always, {"{actor}", "get{s} {m} back, as the removal was not yet on disk", Warning, "{m} is back"}},
    {DeadLettered, When::Always, {"{actor}", "dead-letter{s} {m} to {other}{how} ({why})", Arrow, "dead-letter {m} ({why})"}},
    {DeadLetterHeld, When::Always, {"{actor}", "hold{s} {m} as a dead letter until a target takes it ({why})", Box, "hold dead letter {m} ({why})"}},
    {Declared, When::Always, {"{actor}", "declares {other}", Reply, "declare"}},
    {Deleted, When::OnExchange, {"{actor}", "vanish{es} with {its} bindings", Warning, "gone, with its bindings"}},
    {Deleted, When::Always, {"{actor}", "vanish{es} ({why})", Warning, "deleted: {why}"}},
    {QueueDown, When::Always, {"{actor}", "go{es} down", None, ""}},
    {MirrorPromoted, When::Always, {"a mirror on {other}", "takes over {actor}", Warning, "mirror on {other} takes over"}},
    {MirrorsSynced, When::Always, {"{actor}", "synchronises its mirrors", Recovery, "mirrors synchronised"}},
    {ChannelClosed, When::ToldByFault, {"", "", None, ""}},
    {ChannelClosed, When::Always, {"{actor}", "{closing}", Warning, "{why}"}},
    {FrameLost, When::DeadLetterFrame, {"{m}", "never reach{es} a queue", LostArrow, "dead letter {m}: lost"}},
    {FrameLost, When::PublishFrame, {"{m}", "never reach{es} the broker", LostArrow, "publish {m}: lost"}},
    {FrameLost, When::AnswerFrame, {"the broker's answer for {m}", "never reaches {other}", LostArrow, "answer for {m}: lost"}},
    {FrameLost, When::DeliveryFrame, {"the delivery of {m}", "never reaches {other}", LostArrow, "deliver {m}: lost"}},
    {FrameLost, When::Always, {"the {step} for {m}", "never reaches {other}", LostArrow, "{step} {m}: lost"}},
    {DeadNoticed, When::Always, {"{actor}", "notices that the old connection of {other} is dead", Box, "dead connection noticed"}},
    {NodeUp, When::Always, {"{actor}", "is back up", Recovery, "{actor} is back up"}},
    {Lost, When::NoOther, {"{m}", "{is} gone, and nobody was told", Mark::Violation, "{m} LOST"}},
    {Lost, When::Always, {"no copy of {m}", "is left for {other}, and nobody was told", Mark::Violation, "{m} LOST for {other}"}},
    {Waived, When::OnExchange, {"{actor}", "take{s} {m} where the model cannot follow", Box, "{m} leaves the model"}},
    {Waived, When::Always, {"the design", "allows {actor} to drop {m}", Box, "may drop {m}"}},
    {NotConnected, When::Always, {"{actor}", "cannot connect to publish {m}, as the broker is down", Warning, "cannot publish {m}: broker down"}},
    {CodeRan, When::Always, {"{actor}", "{deed}", Box, "{deed}"}},
  });
}();

// For EventKind::FaultStruck, by the step's action.
inline constexpr auto kFaultPhrases = [] {
  using enum ActionKind;
  constexpr Mark kRed = Mark::Fault;
  return std::to_array<PhraseRow<ActionKind>>({
    {BrokerCrash, When::Graceful, {"{actor}", "is stopped for a restart", kRed, "RESTART: {actor} stops"}},
    {BrokerCrash, When::Always, {"{actor}", "crashes", kRed, "CRASH: {actor} is killed"}},
    {PowerLoss, When::Always, {"{actor}", "loses power", kRed, "POWER CUT: {actor} goes down"}},
    {NodeLoss, When::Always, {"{actor}", "is lost with its disk", kRed, "NODE LOST: {actor} loses its disk"}},
    {DropPublisher, When::Always, {"the network", "drops the connection over which {actor} publishes", kRed, "CONNECTION DROPS"}},
    {DropConsumer, When::Always, {"the network", "drops the connection of {actor}", kRed, "CONNECTION DROPS"}},
    {SendUnroutable, When::Always, {"{actor}", "gets a routing key wrong", kRed, "WRONG KEY"}},
    {ConsumerCrash, When::Always, {"{actor}", "crashes", kRed, "CRASH"}},
    {HandlerError, When::Always, {"{actor}", "fails to process {m}, just this once", kRed, "ERROR processing {m}"}},
    {Poison, When::Always, {"{actor}", "fails to process {m}, and always will", kRed, "POISON: {m} always fails"}},
    {BacklogFill, When::Always, {"other traffic", "fills {actor} to its limit", kRed, "BACKLOG: queue is full"}},
    {BacklogExpireMessage, When::Always, {"a backlog in {actor}", "outlasts the message TTL", kRed, "BACKLOG: TTL passes"}},
    {BacklogExpireQueue, When::Always, {"{actor}", "goes unused for too long", kRed, "UNUSED for too long"}},
    {BrokerNack, When::Always, {"{actor}", "has an internal error, and will refuse the next message", kRed, "INTERNAL ERROR"}},
    {ConfirmTimeout, When::NoMessage, {"{actor}", "stops waiting for the broker's answer", kRed, "TIMEOUT: no answer"}},
    {ConfirmTimeout, When::Always, {"{actor}", "stops waiting for the confirm of {m}", kRed, "TIMEOUT: no confirm for {m}"}},
    {ProducerCrash, When::Always, {"{actor}", "crashes", kRed, "CRASH"}},
  });
}();

inline constexpr auto kCauseReasons = std::to_array<Named<Cause>>({
  {Cause::ReturnIgnored, "ignoring the return"},
  {Cause::NackIgnored, "ignoring the nack"},
  {Cause::DisconnectIgnored, "although no confirm came"},
  {Cause::TransientMessage, "not persistent"},
  {Cause::TransientQueue, "queue not durable"},
  {Cause::NotWritten, "not yet written to disk"},
  {Cause::NotSynced, "written, but not yet synced to disk"},
  {Cause::DiskLost, "disk lost"},
  {Cause::UnsynchronisedMirror, "the mirror never had a copy"},
  {Cause::AutoDeleted, "auto-delete, last consumer gone"},
  {Cause::ExclusiveDeleted, "exclusive, owner gone"},
  {Cause::QueueExpired, "queue expired"},
  {Cause::MessageExpired, "TTL passed"},
  {Cause::DroppedHead, "queue full"},
  {Cause::RefusedUnnoticed, "queue full"},
  {Cause::DeliveryLimit, "delivery limit reached"},
  {Cause::Rejected, "rejected"},
  {Cause::DeadLetterCycle, "dead-letter cycle"},
  {Cause::AutoAck, "auto-ack"},
});

struct DetailReason {
  Detail value;
  std::string_view name;
  std::string_view closing;  // What happens to a client whose channel closes for this reason.
};

inline constexpr auto kDetailReasons = std::to_array<DetailReason>({
  {Detail::Full, "queue full"},
  {Detail::QueueDown, "queue down"},
  {Detail::InternalError, "internal error"},
  {Detail::NetworkDrop, "connection lost", "lose{s} {its} connection"},
  {Detail::NodeDown, "connection lost", "lose{s} {its} connection"},
  {Detail::ClientCrash, "exits", "exit{s}"},
  {Detail::ClosedByClient, "closes its channel", "close{s} {its} channel"},
  {Detail::NoSuchExchange, "channel closed: 404", "lose{s} {its} channel (404, no such exchange)"},
  {Detail::CommitFailed, "channel closed: commit failed", "lose{s} {its} channel (406, the commit failed)"},
  {Detail::UnknownTag, "channel closed: unknown tag", "lose{s} {its} channel (406, unknown delivery tag)"},
  {Detail::ConsumerTimeout, "channel closed: consumer timeout", "lose{s} {its} channel to the consumer timeout"},
  {Detail::Cancelled, "subscription cancelled", "lose{s} {its} subscription"},
});
// clang-format on

}  // namespace ackcheck
