// Every way in which a guarantee can break. A finding is one cause at one place.
#pragma once

#include <ackcheck/model/guarantees.hpp>

namespace ackcheck {

enum class Cause : std::uint8_t {
  None,
  // no-silent-loss, on the way in
  Unroutable,
  PartialRoute,
  MissingExchange,
  LostInFlight,
  RefusedUnnoticed,
  CommitDropped,
  ReturnIgnored,
  NackIgnored,
  DisconnectIgnored,
  ProducerCrashed,
  NeverReconciled,
  // no-silent-loss, in a queue
  TransientMessage,
  TransientQueue,
  NotWritten,
  NotSynced,
  DiskLost,
  UnsynchronisedMirror,
  AutoDeleted,
  ExclusiveDeleted,
  QueueExpired,
  MessageExpired,
  DroppedHead,
  DeliveryLimit,
  Rejected,
  DeadLetterUnroutable,
  DeadLetterRefused,
  DeadLetterCycle,
  // no-silent-loss, on the way out
  AutoAck,
  AckedUnprocessed,
  MultipleAck,
  StaleAck,
  MarkedUnprocessed,
  // at-least-once
  OnlyReported,
  Gone,
  Parked,
  Starved,
  NoQueue,
  NeverSent,
  // no-duplicates
  Redelivered,
  SecondCopy,
  // in-order
  Overtaken,
  // progress
  EndlessRedelivery,
  EndlessResend,
  LeftUnacked,
  LeftWaiting,
};

struct CauseRow {
  Cause value;
  std::string_view name;
  Guarantee guarantee;
  std::string_view title;
};

// clang-format off
inline constexpr auto kCauses = std::to_array<CauseRow>({
  {Cause::None, "none", Guarantee::NoSilentLoss, ""},
  {Cause::Unroutable, "unroutable", Guarantee::NoSilentLoss, "A message that matches no queue is dropped, and nobody is told"},
  {Cause::PartialRoute, "partial-route", Guarantee::NoSilentLoss, "A message misses this queue but reaches another, so it is not returned"},
  {Cause::MissingExchange, "missing-exchange", Guarantee::NoSilentLoss, "A message goes to an exchange that does not exist, and nobody waits for a confirm"},
  {Cause::LostInFlight, "lost-in-flight", Guarantee::NoSilentLoss, "An unconfirmed message is lost with its connection"},
  {Cause::RefusedUnnoticed, "refused-unnoticed", Guarantee::NoSilentLoss, "The queue refuses a message, and without confirms nobody is told"},
  {Cause::CommitDropped, "commit-dropped", Guarantee::NoSilentLoss, "A quorum queue refuses a message, but the commit succeeds"},
  {Cause::ReturnIgnored, "return-ignored", Guarantee::NoSilentLoss, "A returned message is taken for delivered"},
  {Cause::NackIgnored, "nack-ignored", Guarantee::NoSilentLoss, "A refused message is taken for delivered"},
  {Cause::DisconnectIgnored, "disconnect-ignored", Guarantee::NoSilentLoss, "Unconfirmed messages are forgotten when the channel closes"},
  {Cause::ProducerCrashed, "producer-crashed", Guarantee::NoSilentLoss, "The producer crashes before a message has reached a queue"},
  {Cause::NeverReconciled, "never-reconciled", Guarantee::NoSilentLoss, "The system never comes to rest, so a lost message is never reconciled"},
  {Cause::TransientMessage, "transient-message", Guarantee::NoSilentLoss, "A transient message does not survive a broker restart"},
  {Cause::TransientQueue, "transient-queue", Guarantee::NoSilentLoss, "A queue that is not durable does not survive a broker restart"},
  {Cause::NotWritten, "not-written", Guarantee::NoSilentLoss, "The broker goes down before a message is on disk, and nobody is waiting for a confirm"},
  {Cause::NotSynced, "not-synced", Guarantee::NoSilentLoss, "A power cut loses a message that was written but not synced"},
  {Cause::DiskLost, "disk-lost", Guarantee::NoSilentLoss, "The only copy of a message is on a disk that is lost"},
  {Cause::UnsynchronisedMirror, "unsynchronised-mirror", Guarantee::NoSilentLoss, "A mirror that lacks a message takes over the queue"},
  {Cause::AutoDeleted, "auto-deleted", Guarantee::NoSilentLoss, "An auto-delete queue goes with its last consumer, messages included"},
  {Cause::ExclusiveDeleted, "exclusive-deleted", Guarantee::NoSilentLoss, "An exclusive queue goes with its connection, messages included"},
  {Cause::QueueExpired, "queue-expired", Guarantee::NoSilentLoss, "An unused queue expires, and its messages are not dead-lettered"},
  {Cause::MessageExpired, "message-expired", Guarantee::NoSilentLoss, "A message expires, and there is no dead-letter exchange"},
  {Cause::DroppedHead, "dropped-head", Guarantee::NoSilentLoss, "A full queue drops its oldest message, and there is no dead-letter exchange"},
  {Cause::DeliveryLimit, "delivery-limit", Guarantee::NoSilentLoss, "A message reaches the delivery limit, and there is no dead-letter exchange"},
  {Cause::Rejected, "rejected", Guarantee::NoSilentLoss, "A message is rejected, and there is no dead-letter exchange"},
  {Cause::DeadLetterUnroutable, "dead-letter-unroutable", Guarantee::NoSilentLoss, "A dead letter finds no route, and is dropped"},
  {Cause::DeadLetterRefused, "dead-letter-refused", Guarantee::NoSilentLoss, "A dead letter finds its target full or down, and is dropped"},
  {Cause::DeadLetterCycle, "dead-letter-cycle", Guarantee::NoSilentLoss, "A dead letter would come full circle, and is dropped"},
  {Cause::AutoAck, "auto-ack", Guarantee::NoSilentLoss, "With auto-ack the broker forgets a message before it is processed"},
  {Cause::AckedUnprocessed, "acked-unprocessed", Guarantee::NoSilentLoss, "A message is acked before it is processed or passed on"},
  {Cause::MultipleAck, "multiple-ack", Guarantee::NoSilentLoss, "A multiple ack also settles a message that is not processed"},
  {Cause::StaleAck, "stale-ack", Guarantee::NoSilentLoss, "An ack from an earlier channel settles another message"},
  {Cause::MarkedUnprocessed, "marked-unprocessed", Guarantee::NoSilentLoss, "A message is skipped as a duplicate although it was never processed"},
  {Cause::OnlyReported, "only-reported", Guarantee::AtLeastOnce, "A failed send is reported but not repeated, so the message is never processed"},
  {Cause::Gone, "gone", Guarantee::AtLeastOnce, "A message is gone before it is processed"},
  {Cause::Parked, "parked", Guarantee::AtLeastOnce, "A message ends up parked, unprocessed"},
  {Cause::Starved, "starved", Guarantee::AtLeastOnce, "A message is still there but never gets processed"},
  {Cause::NoQueue, "no-queue", Guarantee::AtLeastOnce, "A message is sent where no queue takes it"},
  {Cause::NeverSent, "never-sent", Guarantee::AtLeastOnce, "A message waits for ever behind one that cannot be sent"},
  {Cause::Redelivered, "redelivered", Guarantee::NoDuplicates, "A message that was processed is delivered or tried again"},
  {Cause::SecondCopy, "second-copy", Guarantee::NoDuplicates, "The queue gets a second copy of a message, and both are processed"},
  {Cause::Overtaken, "overtaken", Guarantee::InOrder, "A message is overtaken by a later one"},
  {Cause::EndlessRedelivery, "endless-redelivery", Guarantee::Progress, "A message is delivered or tried again without end"},
  {Cause::EndlessResend, "endless-resend", Guarantee::Progress, "A message is sent again without end"},
  {Cause::LeftUnacked, "left-unacked", Guarantee::Progress, "A delivery is never settled"},
  {Cause::LeftWaiting, "left-waiting", Guarantee::Progress, "A message waits in the queue for ever"},
});
// clang-format on
static_assert(in_enum_order(kCauses));
constexpr const auto& table_of(Cause) { return kCauses; }

}  // namespace ackcheck
