// The broker's state. All zeros is the first state. Each `spare` field fills a record's last
// number, so that it has no padding. Ids such as R20 are rows of docs/broker-behaviour.md.
#pragma once

#include <ackcheck/broker/chooser.hpp>
#include <ackcheck/broker/closing.hpp>
#include <ackcheck/broker/routing.hpp>
#include <ackcheck/broker/settings.hpp>
#include <algorithm>
#include <bit>

#include "../state/storage.hpp"

namespace ackcheck::ACKCHECK_HOST {

using Nodes = Small;  // A bit for each node.

constexpr Nodes node_bit(Index node) { return small(1U << node); }
constexpr Index count_nodes(Index nodes) { return std::popcount(nodes); }

bool any_below(Index count, auto qualifies) {
  for (Index at = 0; at < count; ++at) {
    if (qualifies(at)) return true;
  }
  return false;
}

// One copy of a message. Only the host knows what the numbers stand for.
struct Copy {
  Small message;
  Small kind;  // Its key, headers and properties, as they are in its queue.

  friend bool operator==(const Copy&, const Copy&) = default;
};

// Why a copy leaves its queue.
enum class Removal : Small {
  None,
  Acked,
  AutoAcked,
  Forwarded,  // It was a held dead letter, and its targets have it.
  // It becomes a dead letter.
  Rejected,
  Expired,
  MaxLength,
  DeliveryLimit,
  // It is lost.
  TransientMessage,
  TransientQueue,
  NotWritten,
  NotSynced,
  DiskLost,
  UnsynchronisedMirror,
  AutoDeleted,
  ExclusiveDeleted,
  QueueExpired,
};

constexpr bool is_death(Removal why) {
  return why >= Removal::Rejected && why <= Removal::DeliveryLimit;
}
constexpr bool is_loss(Removal why) { return why >= Removal::TransientMessage; }

// Why a queue does not take a message.
enum class Refusal : std::uint8_t { None, Full, QueueDown, InternalError };

enum class Status : Small {
  Ready,
  Unacked,
  UnackedByDead,  // Delivered to a dead connection.
  Removed,        // Gone, but a crash may bring it back.
  // A dead letter that the queue keeps until its targets confirm it.
  Held,
  Postponed,  // Its first try has failed, and the next is minutes away (D5).
  StaysHeld,  // Postponed, and it stays even though all its targets have it (D27).
};

// A copy in a queue. It keeps its place while it is unacked. The fields of a union never apply at
// the same time, and share their bytes because the search copies every state.
struct Entry {
  Copy copy;
  union {
    Small delivery_count;     // In a quorum queue with a delivery limit.
    Small returned_to_front;  // In one without.
    Small keeps_flag;         // In a classic queue that has stopped flagging redeliveries (R20).
    Nodes missing_on;         // In a mirrored queue: the nodes whose mirror lacks it.
    Small admitted_by;        // Held: a bit for each full target that is going to take it (D25).
  };
  union {
    Small subscription;     // Unacked.
    Small dead_connection;  // UnackedByDead: its position.
    Small targets_reached;  // Held: a bit for each target that has it.
  };
  union {
    Small tag;       // Unacked: the delivery tag.
    Removal reason;  // Held, or Removed as a dead letter.
  };
  Status status : 3;
  Small redelivered : 1;
  Small written : 1;
  Small in_commit : 1;  // Of a transaction that is not yet written.
  Small overdue : 1;    // It will stay unacked past the consumer timeout.
  Small failed : 1;     // A quorum queue had it rejected, or back from a closed channel (D20).
#if ACKCHECK_PACKED_BYTES != 1
  Small spare : kSmallBits - 8;
#endif

  [[nodiscard]] bool is_held() const { return status >= Status::Held; }
};

// A copy that its queue has given up.
struct DeadLetter {
  Copy copy;
  Removal reason : 6;
  Small failed : 1;     // As in Entry.
  Small overtakes : 1;  // It may arrive before those that left earlier (D23).
#if ACKCHECK_PACKED_BYTES != 1
  Small spare : kSmallBits - 8;
#endif
};

// A subscription whose connection has died without the broker's knowledge (K12).
struct DeadConnection {
  Small consumer;
  Small unacked;
  Small active : 1;
  Small many : 1;  // The host lets it stand for two or more that hold nothing.
  Small spare : kSmallBits - 2;
};

// InFlight, or else what the broker is going to answer.
enum class PublishStatus : Small { InFlight, Accepted, Returned, Refused };

// One publish on a channel, from when it is written until it needs no answer.
struct PendingPublish {
  Small message;
  Small route;  // See routing_of().
  PublishStatus status : 2;
  Small awaited : 1;  // The publisher waits for its confirm.
  Small early : 1;    // It was under way before a quorum queue went over its limit.
  Small spare : kSmallBits - 4;
};

enum class Disposition : Small { Ack, Requeue, Reject };

// A basic.ack, basic.nack or basic.reject on its way to the broker.
struct Settlement {
  Small tag;
  Disposition disposition : 2;
  Small multiple : 1;
  Small by_nack : 1;
  Small stale : 1;  // Its tag is from an earlier channel. Only observers can tell.
  Small spare : kSmallBits - 5;
};

// Channels and classic queues are not placed on nodes in advance. Each has a set of nodes that it
// is known not to be on, and a fault at any other node asks whether it was there.

struct ClusterState {
  Nodes down;
  Nodes wiped;  // Down, and without what they had not synced.
};

struct ExchangeState {
  Small gone : 1;
  Small was_gone : 1;  // So its bindings to and from other exchanges are lost.
  Small spare : kSmallBits - 2;
};

struct QueueState {
  Small ready;
  Small held;
  Small removed;
  Nodes not_on;
  Small flipped : 1;  // Whether it exists is the opposite of how it starts.
  Small down : 1;     // A classic queue whose node is down.
  Small unbound : 1;  // It has lost its bindings to transient exchanges.
  Small has_active : 1;
  Small over_limit : 1;
  Small full : 1;     // Other traffic keeps it at its length limit.
  Small lagging : 1;  // Other traffic keeps its messages waiting past their TTL.
  Small will_nack : 1;
  Small interrupted : 1;     // Within one step: its consumers are about to be cancelled.
  Small stops_flagging : 1;  // It no longer flags redeliveries (R20).
  Small spare : kSmallBits - (10 % kSmallBits);
};

struct MirrorState {
  Nodes replicas;  // The leader and its mirrors. None: not placed yet.
  Nodes hosts;     // The nodes that may have one.
  Small leader;
};

struct ChannelState {
  Small in_flight;  // The newest this many publishes.
  Small last_tag;
  Nodes not_on;
  Small open : 1;
  Small committing : 1;  // From tx.commit until its answer.
  Small spare : kSmallBits - 2;
};

struct SubscriptionState {
  Small unacked;
  Small overdue;
  Small subscribed : 1;
  Small active : 1;  // It is its queue's single active consumer.
  Small spare : kSmallBits - 2;
};

struct Queue {
  const QueueSettings* settings = nullptr;
  Index index = 0;
  std::span<const Index> subscriptions;
  Cell<QueueState> state;
  List<Entry> entries;
  List<DeadLetter> leaving;  // On their way, oldest first.
  List<DeadConnection> dead;
  Index not_ready_before = 0;  // Saves long runs a scan. No part of the state.

  [[nodiscard]] bool exists() const {
    return (state->flipped != 0) == settings->declared_by_consumer;
  }
  void set_exists(bool exists) { state->flipped = exists == settings->declared_by_consumer; }
};

struct Channel {
  Index index = 0;
  std::span<const Index> subscriptions;
  bool transacted = false;
  bool has_return_listener = false;  // Its client hears of returns even without confirms.
  Cell<ChannelState> state;
  List<PendingPublish> publishes;
  List<Settlement> settlements;

  // The publishes before this one have reached the broker.
  [[nodiscard]] Index first_in_flight() const { return publishes.size() - state->in_flight; }
};

// A channel's link to one queue. It outlasts a basic.cancel for the deliveries that are unacked.
struct Subscription {
  const ConsumerSettings* settings = nullptr;
  Index index = 0;
  Index channel = 0;
  Index consumer = 0;  // See consumer_settings().
  Cell<SubscriptionState> state;

  [[nodiscard]] bool is_in_use() const { return state->subscribed || state->unacked > 0; }
};

// The host adds the records, and keeps what they point to.
struct Broker {
  const BrokerSettings& settings;
  std::span<const ExchangeSettings> exchange_settings;
  std::vector<Queue> queues;
  std::vector<Channel> channels;
  std::vector<Subscription> subscriptions;
  Cell<ClusterState> cluster;
  Table<ExchangeState> exchanges;  // If any may vanish.
  Table<MirrorState> mirrors;      // Per queue, if any is mirrored.
  Chooser* chooser = nullptr;      // For the step at hand.

  Queue& queue_of(const Subscription& subscription) { return queues[subscription.settings->queue]; }
  [[nodiscard]] const VersionRow& version() const { return row_of(settings.version); }
  [[nodiscard]] Nodes all_nodes() const { return small((1U << settings.nodes) - 1); }
  [[nodiscard]] bool any_node_up() const { return cluster->down != all_nodes(); }
  [[nodiscard]] Index majority() const { return settings.nodes / 2 + 1; }

  Index choose(Question question, Index about, Index options) const {
    return options < 2 ? 0 : chooser->choose(question, about, options);
  }
  [[nodiscard]] bool either(Question question, Index about) const {
    return chooser->choose(question, about, 2) == 1;
  }
  // Picks one of the numbers below `count` that qualify. There must be one.
  Index choose_where(Question question, Index about, Index count, auto qualifies) const {
    Index options = 0;
    for (Index at = 0; at < count; ++at) options += qualifies(at) ? 1 : 0;
    Index skip = choose(question, about, options);
    if (options == count) return skip;
    Index at = 0;
    while (!qualifies(at) || skip-- > 0) ++at;
    return at;
  }
};

}  // namespace ackcheck::ACKCHECK_HOST
