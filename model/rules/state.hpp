// The state of the system. All zeros is the first state. Each `spare` field fills a record's last
// number, so that it has no padding.
#pragma once

#include <algorithm>
#include <bit>

#include "../state/storage.hpp"

namespace ackcheck::ACKCHECK_RULES {

using Nodes = Small;  // A bit for each node.

constexpr Nodes node_bit(Index node) { return small(1U << node); }
constexpr Index count_nodes(Index nodes) { return std::popcount(nodes); }

bool any_below(Index count, auto qualifies) {
  for (Index at = 0; at < count; ++at) {
    if (qualifies(at)) return true;
  }
  return false;
}

// A message, as its producer and the ledger know it. Message n of producer p of P is n * P + p.
struct Message {
  Small route;       // While the producer may send it again.
  Small retries;     // Used so far.
  Small reconciled;  // How often reconciliation has sent it again.
  Small poisoned : 1;
  Small reported : 1;  // Tracked for at-least-once.
  Small spare : kSmallBits - 2;
};

struct ExpectedDelivery {
  Small holders;
  Small blamed_place;  // With blamed_cause: how its latest copy went.
  Small blamed_cause : 6;
  Small open : 1;  // Not paid, reported, waived or lost.
  Small due : 1;   // For at-least-once: not yet processed, nor exempt.
#if ACKCHECK_PACKED_BYTES != 1
  Small spare : kSmallBits - 8;
#endif
};

// What a consumer's application durably knows about a message.
struct Marks {
  Small marker;
  Small failures;
};

enum class PublishStatus : Small {
  InFlight,
  Accepted,  // These three: what the broker is going to answer.
  Returned,
  Refused,
  Confirmed,  // These two: answered, and waiting for the rest of its batch.
  Failed,
};

// One publish on a connection, from when it is written until it needs no answer.
struct Publication {
  Small message;
  Small route;
  PublishStatus status : 3;
  Small awaited : 1;  // The publisher waits for its confirm.
  Small early : 1;    // It was under way before a quorum queue went over its limit.
  Small spare : kSmallBits - 5;
};

enum class Status : Small {
  Ready,
  Unacked,
  UnackedByDead,  // Delivered to a dead connection.
  DeadLetter,     // Kept until its target confirms it.
  Removed,        // Gone, but a crash may bring it back.
};

// A copy in a queue. It keeps its place while it is unacked. In a classic queue that has stopped
// flagging, `count` marks those that still get the flag (R20). A held dead letter has in `count`
// the full targets that will take it (D25), and `redelivered` if it stays held once they all have
// (D27).
struct Entry {
  Small message;
  Small copy_kind;
  Small count;   // Quorum: deliveries that count towards the limit. Mirrored: nodes that lack it.
  Small holder;  // The instance or dead connection. For a dead letter, the targets that have it.
  Small tag;     // The delivery tag. For a dead letter, held or in the log, its Cause.
  Status status : 3;
  Small redelivered : 1;
  Small written : 1;
  Small in_commit : 1;  // Of a transaction that is not yet written.
  Small abandoned : 1;  // Its handler ended without settling it. Of a dead letter: it is put off.
  Small failed : 1;     // A quorum queue had it rejected, or back from a closed channel (D20).
#if ACKCHECK_PACKED_BYTES != 1
  Small spare : kSmallBits - 8;
#endif
};

// A copy that its queue has given up.
struct DeadLetter {
  Small message;
  Small copy_kind;
  Small cause : 6;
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
  Small many : 1;  // It stands for two or more that hold nothing.
  Small spare : kSmallBits - 2;
};

// A delivery that a consumer has, or that is on its way there.
struct Job {
  Small message;
  Small copy_kind;
  Small tag;   // 0 once the broker no longer knows it.
  Small next;  // The instruction.
  // Nonzero while it waits for the confirm of a publish: the how-manyth of those that are alike.
  Small waiting;
  Small redelivered : 1;
  Small retried : 1;
  Small settled : 1;
  Small skipped : 1;    // It has found its marker, so takes the message for processed.
  Small published : 1;  // A user's own code has passed the message on.
  Small repeated : 1;   // It is flagged for an earlier delivery from this queue, not only by D20.
  Small spare : kSmallBits - 6;

  [[nodiscard]] bool started() const { return next != 0 || retried || waiting != 0; }
  friend bool operator==(const Job&, const Job&) = default;
};

// An ack, requeue or reject on its way to the broker.
struct Settlement {
  Small tag;
  Small step : 4;
  Small stale : 1;  // Its tag is from an earlier channel.
  Small spare : kSmallBits - 5;
};

// Clients and classic queues are not placed on nodes in advance. Each has a set of nodes that it is
// known not to be on, and a fault at any other node asks whether it was there.

struct ClusterState {
  Nodes down;
  Nodes wiped;        // Down, and without what they had not synced.
  Small touched : 3;  // For node symmetry: nodes from this number on have never been down.
  Small node_lost : 1;
  Small spare : kSmallBits - 4;
};

struct ExchangeState {
  Small gone : 1;
  Small was_gone : 1;  // So its bindings to and from other exchanges are lost.
  Small spare : kSmallBits - 2;
};

struct QueueState {
  Small ready;
  Small dead_letters;
  Small removed;
  Nodes not_on;
  Small flipped : 1;  // Whether it exists is the opposite of how it starts.
  Small down : 1;     // A classic queue whose node is down.
  Small unbound : 1;  // It has lost its bindings to transient exchanges.
  Small has_active : 1;
  Small over_limit : 1;
  Small full : 1;     // Other traffic keeps it at its length limit.
  Small overdue : 1;  // Other traffic keeps its messages waiting past their TTL.
  Small will_nack : 1;
  Small interrupted : 1;     // Within one step: its consumers are about to be cancelled.
  Small stops_flagging : 1;  // R20
  Small spare : kSmallBits - (10 % kSmallBits);
};

struct MirrorState {
  Nodes replicas;  // The leader and its mirrors. None: not placed yet.
  Nodes hosts;     // The nodes that may have one.
  Small leader;
};

struct ProducerState {
  Small sent;         // How many of its messages it has begun to send.
  Small outstanding;  // Sent, and neither settled nor failed.
  Small answered;     // Of the current batch.
  Small committing;
};

struct PublisherState {
  Small in_flight;  // The newest this many publications.
  Nodes not_on;
};

struct InstanceState {
  Small unacked;
  Small abandoned;
  Small last_tag;
  Nodes not_on;
  Small subscribed : 1;
  Small active : 1;
  Small hears_nothing : 1;  // Within one step: its deliveries are all from a quiet stop.
  Small spare : kSmallBits - 3;
};

// Each actor: its plan, its part of the state and its index.

struct Queue {
  const QueuePlan* plan = nullptr;
  Index index = 0;
  Cell<QueueState> state;
  List<Entry> entries;
  List<DeadLetter> leaving;  // On their way, oldest first.
  List<DeadConnection> dead;
  Index not_ready_before = 0;  // Saves long runs a scan. No part of the state.

  [[nodiscard]] bool exists() const { return (state->flipped != 0) == plan->declared_by_consumer; }
  void set_exists(bool exists) { state->flipped = exists == plan->declared_by_consumer; }
};

struct Publisher {
  Index index = 0;
  Index instance = kNone;
  Cell<PublisherState> state;
  List<Publication> publications;

  // The publications before this one have reached the broker.
  [[nodiscard]] Index first_in_flight() const { return publications.size() - state->in_flight; }
};

struct Producer {
  const ProducerPlan* plan = nullptr;
  Index index = 0;
  Cell<ProducerState> state;
  List<Small> failed;  // Messages to send again, in order.
};

struct Instance {
  const ConsumerPlan* plan = nullptr;
  Index index = 0;
  Index publisher = kNone;
  Cell<InstanceState> state;
  List<Job> jobs;   // Of its channel, in delivery order.
  List<Job> stale;  // Of its earlier channels.
  List<Settlement> settlements;
};

struct System {
  explicit System(const Plan& compiled) : plan(compiled) {
    for (Index at = 0; at < plan.queues.size(); ++at) queues.push_back({&plan.queues[at], at});
    for (Index at = 0; at < plan.producers.size(); ++at) {
      producers.push_back({&plan.producers[at], at});
    }
    for (Index at = 0; at < plan.publishers.size(); ++at) {
      publishers.push_back({at, plan.publishers[at].instance});
    }
    for (Index at = 0; at < plan.instances.size(); ++at) {
      const InstancePlan& instance = plan.instances[at];
      instances.push_back({&plan.consumers[instance.consumer], at, instance.publisher});
    }
    coverage.reached.resize(plan.places.size());
  }

  const Plan& plan;
  Cell<ClusterState> cluster;
  std::vector<Queue> queues;
  std::vector<Producer> producers;
  std::vector<Publisher> publishers;
  std::vector<Instance> instances;

  // How many columns each table has; none where the plan does not need it.
  Index producer_count = plan.producers.size();
  Index expectation_columns = plan.guarantee == Guarantee::NoSilentLoss ||
                                      plan.guarantee == Guarantee::AtLeastOnce || plan.reconciles
                                  ? plan.expectations.size()
                                  : 0;
  Index unread_columns = plan.reconciles ? plan.expectations.size() : 0;
  Index processed_columns =
      plan.guarantee == Guarantee::NoDuplicates || plan.guarantee == Guarantee::InOrder
          ? plan.queues.size()
          : 0;

  // A row for each message.
  Table<Message> messages;
  Table<ExpectedDelivery> expectations;
  Table<Small> unread;  // Per expectation: copies that wait in an owed queue that nobody processes.
  Table<Marks> marks;   // Per consumer that needs them.
  Table<Small> processed;  // Per queue.
  // Of fixed size.
  Table<Small> latest;  // Per queue and producer: 1 + the latest of its messages processed there.
  Table<ExchangeState> exchanges;
  Table<MirrorState> mirrors;  // Per queue, if any is mirrored.

  bool bounds_repeats = kPacked;  // See repeats.hpp.

  // For the step at hand.
  Chooser* chooser = nullptr;
  std::vector<RawEvent>* events = nullptr;
  std::vector<Breach> breaches;
  Coverage coverage;
  Indexes open_tags;                   // Scratch space.
  std::vector<char> met_expectations;  // Likewise, once a publish has needed it.

  Queue& queue_of(const Instance& instance) { return queues[instance.plan->queue]; }
  [[nodiscard]] const CopyKind& copy_kind(Index index) const { return plan.copy_kinds[index]; }
  [[nodiscard]] const Route& route(Index index) const { return plan.routes[index]; }
  [[nodiscard]] Nodes all_nodes() const { return small((1U << plan.nodes) - 1); }
  [[nodiscard]] bool any_node_up() const { return cluster->down != all_nodes(); }
  [[nodiscard]] Index majority() const { return plan.nodes / 2 + 1; }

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

// Calls table(part, columns) for each table that has a row per message.
void for_each_message_table(System& sys, auto table) {
  table(sys.messages, 1);
  table(sys.expectations, sys.expectation_columns);
  table(sys.unread, sys.unread_columns);
  table(sys.marks, sys.plan.mark_columns);
  table(sys.processed, sys.processed_columns);
}

// Visits all other parts of the state: cell(part), table(part, size), list(part, container, place).
// Each instance's parts come together, and last.
void for_each_fixed_part(System& sys, auto cell, auto table, auto list) {
  const Plan& plan = sys.plan;
  const bool mirrored = row_of(plan.version).has_mirrors && plan.nodes > 1;
  cell(sys.cluster);
  table(sys.latest,
        plan.guarantee == Guarantee::InOrder ? plan.queues.size() * sys.producer_count : 0);
  table(sys.exchanges, plan.exchanges_may_vanish ? plan.exchanges.size() : 0);
  table(sys.mirrors, mirrored ? plan.queues.size() : 0);
  for (Queue& queue : sys.queues) {
    cell(queue.state);
    list(queue.entries, Container::Entries, queue.plan->place);
    list(queue.leaving, Container::Leaving, queue.plan->place);
    list(queue.dead, Container::Dead, queue.plan->place);
  }
  const auto visit_publisher = [&](Index index, Index place) {
    cell(sys.publishers[index].state);
    list(sys.publishers[index].publications, Container::Publishes, place);
  };
  for (Producer& producer : sys.producers) {
    cell(producer.state);
    list(producer.failed, Container::Failed, producer.index);
    visit_publisher(producer.index, producer.index);
  }
  for (Instance& instance : sys.instances) {
    const Index place = instance.plan->place;
    cell(instance.state);
    list(instance.jobs, Container::Deliveries, place);
    list(instance.stale, Container::Stale, place);
    list(instance.settlements, Container::Settlements, place);
    if (instance.publisher != kNone) visit_publisher(instance.publisher, place);
  }
}

}  // namespace ackcheck::ACKCHECK_RULES
