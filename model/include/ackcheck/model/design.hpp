// A messaging design as plain data. The fields are the keys of docs/design-file.md, with the same
// defaults: protections are off and all faults are on unless the design says otherwise.
#pragma once

#include <ackcheck/broker/routing.hpp>
#include <ackcheck/broker/settings.hpp>
#include <ackcheck/model/faults.hpp>
#include <ackcheck/model/guarantees.hpp>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ackcheck {

// Where something was written. Empty for a design built in code.
struct Location {
  std::string file;
  int line = 0;
};

// A policy of a definitions export, with all that it takes to set it again.
struct Policy {
  std::string name;
  std::string vhost;
  std::string pattern;
  std::string apply_to;
  std::int64_t priority = 0;
  bool is_operator = false;
  std::map<std::string, std::string> definition;  // The values are JSON.
};

// Where the value of one setting came from.
struct Origin {
  Location at;
  std::string source;  // Such as `policy "ttl"`. Empty if the design itself gives the value.
  std::shared_ptr<const Policy> policy;
};
// By the setting's key. The key "" has the policy that applies to a queue or exchange as a whole.
using Origins = std::map<std::string, Origin, std::less<>>;

// Something worth a look that does not fail a check.
struct Warning {
  std::string id;  // Its kind, such as "no-effect".
  std::string text;
  Location at;
};

struct Exchange {
  std::string name;
  ExchangeType type = ExchangeType::Direct;
  bool durable = false;
  std::optional<std::string> alternate_exchange;
  std::vector<Binding> bindings;  // From other exchanges to this one.
  // What the model does not know about it, such as "exchange type x-delayed-message". A verdict on
  // a message that passes here is inconclusive.
  std::string unknown;
  Location at;
  Origins origins;
  bool internal = false;  // Clients may not publish to it.
};

enum class DeadLetterStrategy : std::uint8_t { AtMostOnce, AtLeastOnce };
ACKCHECK_NAMES(DeadLetterStrategy, "at-most-once", "at-least-once")

enum class HaMode : std::uint8_t { All, Exactly, Nodes };
ACKCHECK_NAMES(HaMode, "all", "exactly", "nodes")

enum class HaSyncMode : std::uint8_t { Manual, Automatic };
ACKCHECK_NAMES(HaSyncMode, "manual", "automatic")

enum class HaPromotion : std::uint8_t { Always, WhenSynced };
ACKCHECK_NAMES(HaPromotion, "always", "when-synced")

// Why a queue gives a message up by its own settings.
enum class DropReason : std::uint8_t { MessageTtl, Expires, MaxLength, DeliveryLimit, Rejection };
ACKCHECK_NAMES(DropReason, "message-ttl", "expires", "max-length", "delivery-limit", "rejection")

struct Queue {
  std::string name;
  QueueType type = QueueType::Classic;
  bool durable = false;  // Quorum queues and streams are durable whatever this says.
  bool auto_delete = false;
  bool exclusive = false;
  bool single_active_consumer = false;
  std::vector<Binding> bindings;
  std::optional<std::int64_t> message_ttl;
  std::optional<std::int64_t> expires;
  std::optional<std::int64_t> max_length;
  std::optional<std::int64_t> max_length_bytes;
  Overflow overflow = Overflow::DropHead;
  std::optional<std::int64_t> delivery_limit;  // Unset: the broker version's default.
  std::optional<std::string> dead_letter_exchange;
  std::optional<std::string> dead_letter_routing_key;
  DeadLetterStrategy dead_letter_strategy = DeadLetterStrategy::AtMostOnce;
  std::optional<HaMode> ha_mode;
  std::optional<unsigned> ha_params;  // How many nodes hold the queue, for `exactly` and `nodes`.
  HaSyncMode ha_sync_mode = HaSyncMode::Manual;
  HaPromotion ha_promote_on_failure = HaPromotion::Always;
  bool declared_by_consumer = false;
  EnumSet<DropReason> may_drop;
  std::optional<GuaranteeSet> guarantees;  // Replaces check.guarantees for this queue.
  std::string unknown;                     // As Exchange::unknown.
  Location at;
  Origins origins;
  // The policies that match it and do not apply, each as a sentence that says why.
  std::vector<std::string> hidden_policies;
  QueueArguments arguments;
};

enum class Confirm : std::uint8_t { None, Single, Batch, Async, Transaction };
ACKCHECK_NAMES(Confirm, "none", "single", "batch", "async", "transaction")

// The ways in which a publish can fail, each of which an application may take for success.
enum class Outcome : std::uint8_t { Return, Nack, Disconnect };
ACKCHECK_NAMES(Outcome, "return", "nack", "disconnect")

struct Producer {
  std::string name;
  std::string exchange;
  std::vector<std::string> keys = {""};
  std::vector<HeaderTable> headers;  // A message takes any of the keys with any of these.
  std::vector<std::string> expects;
  bool persistent = false;
  bool mandatory = false;
  Confirm confirm = Confirm::None;
  std::optional<unsigned> window;
  unsigned retries = 0;
  EnumSet<Outcome> ignores;
  bool outbox = false;
  bool reconcile = false;
  Location at;
  Origins origins;
};

struct Publish {
  std::string exchange;
  std::optional<std::string> key;  // Unset: the delivery's.
  bool persistent = false;
  bool mandatory = false;
  Confirm confirm = Confirm::None;  // None or Single.
  EnumSet<Outcome> ignores;
};

enum class StepKind : std::uint8_t {
  Process,
  Ack,
  AckMultiple,
  Requeue,
  Reject,
  Retry,
  Close,
  Crash,
  Publish,
};
ACKCHECK_NAMES(StepKind, "process", "ack", "ack-multiple", "requeue", "reject", "retry", "close",
               "crash", "publish")

struct HandlerStep {
  StepKind kind = StepKind::Process;
  Publish publish;  // For StepKind::Publish.
};
using HandlerSteps = std::vector<HandlerStep>;

enum class AckMode : std::uint8_t { Auto, Manual };
ACKCHECK_NAMES(AckMode, "auto", "manual")

enum class Deduplicate : std::uint8_t { None, Atomic, MarkFirst, MarkLast };
ACKCHECK_NAMES(Deduplicate, "none", "atomic", "mark-first", "mark-last")

enum class StaleAcks : std::uint8_t { Drop, Send };
ACKCHECK_NAMES(StaleAcks, "drop", "send")

enum class RequeueMethod : std::uint8_t { Reject, Nack };
ACKCHECK_NAMES(RequeueMethod, "basic.reject", "basic.nack")

struct Consumer {
  std::string name;
  std::string queue;
  AckMode ack = AckMode::Auto;
  unsigned prefetch = 0;  // 0: no limit.
  unsigned instances = 1;
  unsigned concurrency = 1;
  std::optional<HandlerSteps> handler;  // Unset: see handler_of() in effective.hpp.
  HandlerSteps on_failure;
  std::optional<HandlerSteps> on_redelivered_failure;
  std::optional<unsigned> max_attempts;
  std::optional<HandlerSteps> on_exhausted;  // Unset: see on_exhausted_of() in effective.hpp.
  Deduplicate deduplicate = Deduplicate::None;
  StaleAcks stale_acks = StaleAcks::Drop;
  RequeueMethod requeue_method = RequeueMethod::Reject;
  Location at;
  Origins origins;
};

struct Broker {
  BrokerVersion version = BrokerVersion::V4_2;
  unsigned nodes = 1;
  std::string older_version;  // The real version, if it is older than any that is modelled.
  Location at;
  Origins origins;
};

// A risk that the team takes knowingly: a fault that is not injected, or else a finding that does
// not fail the check.
struct Acceptance {
  std::optional<Fault> fault;
  std::string finding;
  std::string reason;
  Location at;
};

struct Check {
  GuaranteeSet guarantees = {Guarantee::NoSilentLoss};
  Faults faults = Faults::all();
  unsigned max_faults = 2;
  unsigned messages = 2;  // Per producer.
  std::vector<Acceptance> accept;
  Location at;
  Origins origins;
};

// Only timed runs read this. Times are in milliseconds.
struct Timing {
  double round_trip = 0.5;
  double classic_message = 0.04;
  double quorum_message = 0.07;
  double disk_write = 0.5;
  double disk_sync = 4;
  double processing = 1;
  double publish_rate = 200;  // Messages a second, for each producer.
  double confirm_timeout = 5000;
  double retry_backoff = 100;
  double retry_backoff_max = 10'000;
  double dead_connection = 1000;
  double restart = 10'000;
  Location at;
  Origins origins;
};

struct Design {
  Broker broker;
  std::vector<Exchange> exchanges;
  std::vector<Queue> queues;
  std::vector<Producer> producers;
  std::vector<Consumer> consumers;
  Check check;
  std::vector<Warning> notes;  // What reading it brought up. lint() passes them on.
  Timing timing;
};

}  // namespace ackcheck
