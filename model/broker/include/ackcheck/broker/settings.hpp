// What the broker's rules read of the cluster, an exchange, a queue and a consumer. Defaults and
// the quirks of versions are applied already. The ids are rows of docs/broker-behaviour.md.
#pragma once

#include <ackcheck/broker/arguments.hpp>
#include <ackcheck/broker/index.hpp>
#include <ackcheck/model/versions.hpp>

namespace ackcheck {

enum class Overflow : std::uint8_t { DropHead, RejectPublish, RejectPublishDlx };
ACKCHECK_NAMES(Overflow, "drop-head", "reject-publish", "reject-publish-dlx")

struct BrokerSettings {
  BrokerVersion version = BrokerVersion::V4_2;
  Index nodes = 1;
  // Where one of these is off, the state need not hold what only that would read.
  bool has_streams = true;
  bool exchanges_may_vanish = true;
  bool tracks_failed_deliveries = true;

  friend bool operator==(const BrokerSettings&, const BrokerSettings&) = default;
};

struct ExchangeSettings {
  bool exists = true;
  bool survives_restart = true;
  bool built_in = false;

  friend bool operator==(const ExchangeSettings&, const ExchangeSettings&) = default;
};

// Khepri keeps transient exchanges too (R4).
constexpr bool exchange_survives_restart(bool durable, BrokerVersion version) {
  return durable || row_of(version).keeps_transient_exchanges;
}

struct QueueSettings {
  QueueType type = QueueType::Classic;
  bool durable = false;
  bool auto_delete = false;
  bool exclusive = false;
  bool single_active_consumer = false;
  bool declared_by_consumer = false;  // Otherwise it exists from the start.
  bool has_ttl = false;
  bool zero_ttl = false;
  bool expires = false;
  bool has_length_limit = false;  // In messages or in bytes.
  Index max_length = kUnlimited;
  Overflow overflow = Overflow::DropHead;
  Index delivery_limit = kUnlimited;
  bool has_dead_letter_exchange = false;
  bool holds_dead_letters = false;  // Until their targets have confirmed them.
  Index replicas = 1;               // More than one: a mirrored classic queue.
  bool mirrors_keep_their_nodes = false;
  bool syncs_automatically = false;
  bool promotes_unsynchronised = false;
  bool has_consumer_timeout = false;
  QueueArguments arguments;
  // As in BrokerSettings.
  bool remembers_removed = true;  // A crash can bring a removed message back.
  bool tracks_redelivered = true;

  // Quorum queues and streams write every message (R2).
  [[nodiscard]] bool writes(bool persistent) const {
    return persistent || type != QueueType::Classic;
  }
  // Whether a subscriber makes a difference even while it holds no message.
  [[nodiscard]] bool counts_subscribers() const {
    return auto_delete || exclusive || expires || zero_ttl || max_length == 0;
  }
  friend bool operator==(const QueueSettings&, const QueueSettings&) = default;
};

struct ConsumerSettings {
  Index queue = 0;
  bool auto_ack = false;
  Index prefetch = kUnlimited;

  friend bool operator==(const ConsumerSettings&, const ConsumerSettings&) = default;
};

// Prefetch does nothing with auto-ack (K1), and a quorum queue puts a cap on "no limit" (K10).
constexpr Index effective_prefetch(Index asked_for, bool auto_ack, QueueType type) {
  constexpr Index kQuorumCap = 2000;
  if (auto_ack) return kUnlimited;
  if (asked_for > 0) return asked_for;
  return type == QueueType::Quorum ? kQuorumCap : kUnlimited;
}

// Whether a requeue counts towards the delivery limit. From 4.3 on, a basic.nack does not (D12).
constexpr bool requeue_counts(bool by_nack, BrokerVersion version) {
  return !by_nack || row_of(version).nack_counts_as_delivery;
}

}  // namespace ackcheck
